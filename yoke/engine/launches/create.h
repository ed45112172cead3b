// Placing a task on a machine, for the first time or again.

#ifndef YOKE_ENGINE_LAUNCHES_CREATE_H_
#define YOKE_ENGINE_LAUNCHES_CREATE_H_

#include "absl/status/statusor.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

absl::StatusOr<api::Launch> CreateLaunch(Call& call, const api::CreateLaunchRequest& request);

// Routes the same request again and adds a run, with a new conversation, to the same launch. A
// launch that waits for quota only gets the new routing table.
absl::StatusOr<api::Launch> RetryLaunch(Call& call, const api::RetryLaunchRequest& request);

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_CREATE_H_
