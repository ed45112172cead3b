// The table of snapshots, and what each turn changed.

#ifndef YOKE_ENGINE_SNAPSHOTS_RECORDS_H_
#define YOKE_ENGINE_SNAPSHOTS_RECORDS_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "relay/snapshot/object.h"
#include "relay/snapshot/tree.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// Lets another domain open a snapshot to an account other than its own. Add a Registered<> of it.
// The reader gets that snapshot by its whole id, and its objects other than those of `base_tree`.
struct SnapshotSharing {
  absl::StatusOr<bool> (*caller_may_read)(Call& call, std::string_view snapshot_id);
};

// What the column `session_id` holds. A computer can take a snapshot before it learns that the
// store knows its copy of a session by a longer id.
inline std::string_view SessionFileId(std::string_view session_id) {
  return session_id.substr(0, session_id.find('~'));
}

// `rest` is the SQL after WHERE.
absl::StatusOr<std::vector<api::Snapshot>> SelectSnapshots(Call& call, std::string_view rest,
                                                           SqlArgs args);

// The trees that a snapshot keeps alive; some may be empty.
std::array<ObjectId, 4> SnapshotTrees(const api::Snapshot& snapshot);

// The caller's snapshot with this whole id, or one that is shared with the caller.
struct ReadableSnapshot {
  api::Snapshot snapshot;
  std::string owner_id;
};
absl::StatusOr<ReadableSnapshot> FindReadableSnapshot(Call& call, std::string_view id);

// The rest need Effect::kWritesArchive.

// Writes the row of a snapshot.
absl::Status SaveSnapshot(Call& call, std::string_view account_id, const api::Snapshot& snapshot);

// Recording a turn again replaces its snapshot, but keeps its id, pin and base.
absl::StatusOr<api::RecordSnapshotResult> RecordSnapshot(Call& call,
                                                         const api::RecordSnapshotRequest& request);

// Keeps one of the caller's snapshots until then, whatever its age and size.
absl::StatusOr<api::Snapshot> PinSnapshot(Call& call, const api::PinSnapshotRequest& request);

std::string_view ChangeName(const TreeChange& change);
absl::Status SnapshotExpired(const api::Snapshot& snapshot);

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_RECORDS_H_
