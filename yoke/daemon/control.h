// Talking to this computer's daemon from another process.

#ifndef YOKE_DAEMON_CONTROL_H_
#define YOKE_DAEMON_CONTROL_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "yoke/api/setup/setup.pb.h"

namespace yoke {

// The service's answer or refusal. With no daemon: `relay_not_running`, which is IsUnavailable.
absl::StatusOr<std::string> AskRelay(std::string_view service, std::string_view verb,
                                     std::string_view payload = "",
                                     absl::Duration timeout = absl::Seconds(60));

// Never fails: `running` says whether it answered.
api::RelayStatus GetRelayStatus();

// Starts it, detached, unless it runs, and waits until it answers.
absl::StatusOr<api::RelayStatus> StartRelay();

// Waits until it has gone. Launched workers go on. Not running is not an error.
absl::Status StopRelay();

}  // namespace yoke

#endif  // YOKE_DAEMON_CONTROL_H_
