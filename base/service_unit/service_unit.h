// Keeps a program running across logouts and reboots, as a systemd user unit.

#ifndef YOKE_BASE_SERVICE_UNIT_SERVICE_UNIT_H_
#define YOKE_BASE_SERVICE_UNIT_SERVICE_UNIT_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/environment.h"

namespace yoke {

struct ServiceUnit {
  std::string name;  // "yoke-relay"
  std::string description;
  std::vector<std::string> argv;
  Environment environment;  // Written into the unit, so it must hold no secret.
};

std::string ServiceUnitPath(std::string_view name);

// Writes and enables the unit, so that it starts at the next login. It starts nothing now.
absl::Status InstallServiceUnit(const ServiceUnit& unit);

// Asks systemd to start it. False where no systemd user manager runs.
bool StartServiceUnit(std::string_view name);

// Removes it without stopping the program. A missing unit is not an error.
absl::Status UninstallServiceUnit(std::string_view name);

}  // namespace yoke

#endif  // YOKE_BASE_SERVICE_UNIT_SERVICE_UNIT_H_
