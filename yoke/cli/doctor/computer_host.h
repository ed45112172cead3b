// The doctor's host: this computer's config, store and daemon.

#ifndef YOKE_YOKE_CLI_DOCTOR_COMPUTER_HOST_H_
#define YOKE_YOKE_CLI_DOCTOR_COMPUTER_HOST_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "doctor/host.h"
#include "relay/heartbeat/schedule.h"
#include "yoke/config/config.h"

namespace yoke {

// It reaches nothing until it is asked. Without `probe`, the agents' readings come from the cache.
std::unique_ptr<doctor::Host> NewComputerHost(absl::StatusOr<Config> config,
                                              const std::string& directory,
                                              std::optional<Freshness> probe);

}  // namespace yoke

#endif  // YOKE_YOKE_CLI_DOCTOR_COMPUTER_HOST_H_
