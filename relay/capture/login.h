// Whether capture is on for this computer, and where it sends.

#ifndef YOKE_RELAY_CAPTURE_LOGIN_H_
#define YOKE_RELAY_CAPTURE_LOGIN_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/environment.h"

namespace yoke {

struct CaptureLogin {
  std::string connection;  // Its name. Choosing another default connection does not move capture.
  absl::Time since;
  // Each agent's own folder by harness id, so that capture does not depend on the environment of
  // whatever started the daemon.
  Environment agent_homes;

  bool operator==(const CaptureLogin&) const = default;
};

// Nothing while logged out.
absl::StatusOr<std::optional<CaptureLogin>> ReadCaptureLogin(const std::string& machine_home);
absl::Status WriteCaptureLogin(const std::string& machine_home, const CaptureLogin& login);
absl::Status RemoveCaptureLogin(const std::string& machine_home);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_LOGIN_H_
