#ifndef YOKE_ENGINE_SNAPSHOTS_DIFF_H_
#define YOKE_ENGINE_SNAPSHOTS_DIFF_H_

#include <string>

#include "absl/status/statusor.h"
#include "relay/snapshot/store.h"
#include "relay/snapshot/tree.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// What changed during the turn of one of the caller's snapshots.
absl::StatusOr<api::TurnDiff> DiffSnapshot(Call& call, api::Snapshot snapshot);

// Reads a row of snapshot_changes whose first columns are kChangeColumns.
inline constexpr char kChangeColumns[] = "path, old_mode, old_id, new_mode, new_id, indirect";
TreeChange ChangeInRow(const SqlRow& row);

// A version's content as a diff shows it.
absl::StatusOr<std::string> ReadVersion(ObjectSource& objects, const FileVersion& version);

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_DIFF_H_
