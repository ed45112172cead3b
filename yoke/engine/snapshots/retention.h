// Bounds the room that snapshots take.

#ifndef YOKE_ENGINE_SNAPSHOTS_RETENTION_H_
#define YOKE_ENGINE_SNAPSHOTS_RETENTION_H_

#include <string>

#include "absl/status/statusor.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// Expires the caller's snapshots that are too old, then the oldest until the rest fit, and removes
// the objects that nothing needs. A pinned snapshot and each session's last one always stay.
absl::StatusOr<api::CollectedSnapshots> CollectSnapshots(
    Call& call, const api::CollectSnapshotsRequest& request);

// The same with the default limits.
absl::Status ApplyRetention(Call& call, const std::string& account_id);

// The same with no limits.
absl::Status RemoveUnusedObjects(Call& call, const std::string& account_id);

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_RETENTION_H_
