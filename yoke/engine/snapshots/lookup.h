// Between captured sessions and their snapshots.

#ifndef YOKE_ENGINE_SNAPSHOTS_LOOKUP_H_
#define YOKE_ENGINE_SNAPSHOTS_LOOKUP_H_

#include "absl/status/statusor.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// The snapshot that the request names, which has not expired. A session without any has the last
// one of the session that it continues.
absl::StatusOr<api::Snapshot> FindSnapshot(Call& call, const api::GetSnapshotRequest& request);

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_LOOKUP_H_
