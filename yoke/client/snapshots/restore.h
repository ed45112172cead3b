// Bringing back the files of an earlier turn, from any of the account's computers.

#ifndef YOKE_CLIENT_SNAPSHOTS_RESTORE_H_
#define YOKE_CLIENT_SNAPSHOTS_RESTORE_H_

#include "absl/status/statusor.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// Writes a session's snapshot, by default its last, into `into`, which must be missing or empty; by
// default a new folder in ~/yield. The result is plain files, without a .git. A session that has
// none is `snapshot_not_found`.
absl::StatusOr<api::RestoredSnapshot> RestoreSnapshot(Client& client,
                                                      const api::RestoreSnapshotRequest& request);

}  // namespace yoke

#endif  // YOKE_CLIENT_SNAPSHOTS_RESTORE_H_
