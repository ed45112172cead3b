// Snapshots that wait on this computer until their store can be reached. The queue holds all their
// objects, so it needs nothing of their repositories. Any thread or process may call these.

#ifndef YOKE_CLIENT_SNAPSHOTS_QUEUE_H_
#define YOKE_CLIENT_SNAPSHOTS_QUEUE_H_

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "relay/snapshot/store.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// Durable when it returns. Past 2 GiB it is `snapshot_queue_full`.
absl::Status QueueSnapshot(api::QueuedSnapshot snapshot, ObjectSource& objects,
                           ObjectSource& base_objects);

// Stores those that wait for `connection`, oldest first, and deletes the local copies. One whose
// turn was forgotten is deleted unsent. So is one that can never be stored, which is then the
// error.
absl::Status DrainSnapshotQueue(Client& client, std::string_view connection);

size_t CountQueuedSnapshots();

}  // namespace yoke

#endif  // YOKE_CLIENT_SNAPSHOTS_QUEUE_H_
