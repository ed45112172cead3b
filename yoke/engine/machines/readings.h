// Storing what a machine says about itself, and what its workers see of the vendors' limits.

#ifndef YOKE_ENGINE_MACHINES_READINGS_H_
#define YOKE_ENGINE_MACHINES_READINGS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "relay/fleet/fleet.pb.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

absl::StatusOr<api::HeartbeatReply> StoreHeartbeat(Call& call,
                                                   const api::HeartbeatRequest& request);

// Adds the windows and usage-limit refusals that a worker on the caller's machine saw. A missing
// time is now, and a refusal without a scope is charged to the pool of `model`. Nothing happens if
// the machine has never reported that surface.
absl::Status RecordWorkerMeter(Call& call, std::string_view surface, const fleet::Meter& seen,
                               std::string_view model);

}  // namespace yoke

#endif  // YOKE_ENGINE_MACHINES_READINGS_H_
