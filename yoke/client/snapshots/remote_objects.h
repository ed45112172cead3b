// The objects in a universe's store, over any connection.

#ifndef YOKE_CLIENT_SNAPSHOTS_REMOTE_OBJECTS_H_
#define YOKE_CLIENT_SNAPSHOTS_REMOTE_OBJECTS_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "relay/snapshot/store.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// Reads what belongs to one snapshot.
class SnapshotDownload : public ObjectSource {
 public:
  SnapshotDownload(Client& client, std::string snapshot_id)
      : client_(client), snapshot_id_(std::move(snapshot_id)) {}

  absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) override;

 private:
  Client& client_;
  std::string snapshot_id_;
};

// Writes in batches, each of which the store keeps by itself: a broken upload is not begun again.
class SnapshotUpload : public ObjectSink {
 public:
  explicit SnapshotUpload(Client& client) : client_(client) {}

  absl::StatusOr<absl::flat_hash_set<ObjectId>> Lacking(std::span<const ObjectId> ids) override;
  absl::Status Write(const ObjectRef& object, std::string_view content) override;
  absl::Status Flush() override;

 private:
  Client& client_;
  api::ObjectParts batch_;
  size_t batch_bytes_ = 0;
};

// Sends what the store lacks of the snapshot, and records it. Nothing is sent for a turn that was
// forgotten. If the objects of its base cannot be had, it is recorded without one.
absl::StatusOr<api::RecordSnapshotResult> StoreSnapshot(Client& client,
                                                        api::RecordSnapshotRequest request,
                                                        ObjectSource& objects,
                                                        ObjectSource& base_objects);

// Copies the snapshot's trees, and clears its base if those objects cannot be had.
absl::Status CopySnapshot(api::Snapshot& snapshot, ObjectSource& objects,
                          ObjectSource& base_objects, ObjectSink& sink);

}  // namespace yoke

#endif  // YOKE_CLIENT_SNAPSHOTS_REMOTE_OBJECTS_H_
