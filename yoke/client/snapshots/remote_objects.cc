#include "yoke/client/snapshots/remote_objects.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "yoke/api/flag.pb.h"

namespace yoke {
namespace {

constexpr size_t kIdsPerRequest = 8192;
constexpr size_t kPartBytes = size_t{2} << 20;
constexpr size_t kBatchBytes = size_t{4} << 20;

// A collection in the store can take objects away between sending them and recording the snapshot.
constexpr int kAttempts = 3;

}  // namespace

absl::Status SnapshotDownload::Read(std::span<const ObjectRef> objects, Receiver receive) {
  api::ReadObjectsRequest request;
  request.set_snapshot_id(snapshot_id_);
  std::string compressed;
  while (!objects.empty()) {
    request.clear_ids();
    for (const ObjectRef& object : objects.first(std::min(objects.size(), kIdsPerRequest))) {
      request.add_ids(object.id.bytes());
    }
    ABSL_ASSIGN_OR_RETURN(const auto answer,
                          client_.Call<api::ObjectParts>("snapshots.objects.read", request));
    if (answer.parts().empty()) return MissingObject(objects.front());
    for (const api::ObjectPart& part : answer.parts()) {
      if (objects.empty() || part.data().empty() || compressed.size() > 2 * kMaxObjectBytes) {
        return DamagedSnapshot("the store sent something else than was asked for");
      }
      compressed += part.data();
      request.set_first_part(part.part() + 1 < part.parts() ? part.part() + 1 : 0);
      if (request.first_part() != 0) continue;
      const ObjectRef& object = objects.front();
      ABSL_ASSIGN_OR_RETURN(auto content, DecompressObject(object.id, object.is_tree, compressed));
      ABSL_RETURN_IF_ERROR(receive(object, std::move(content)));
      compressed.clear();
      objects = objects.subspan(1);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::flat_hash_set<ObjectId>> SnapshotUpload::Lacking(
    std::span<const ObjectId> ids) {
  absl::flat_hash_set<ObjectId> lacking;
  while (!ids.empty()) {
    api::ObjectIds request;
    for (const ObjectId& id : ids.first(std::min(ids.size(), kIdsPerRequest))) {
      request.add_ids(id.bytes());
    }
    ids = ids.subspan(request.ids_size());
    ABSL_ASSIGN_OR_RETURN(const auto answer,
                          client_.Call<api::ObjectIds>("snapshots.objects.lacking", request));
    for (const std::string& id : answer.ids()) lacking.insert(ObjectId::FromBytes(id));
  }
  return lacking;
}

absl::Status SnapshotUpload::Write(const ObjectRef& object, std::string_view content) {
  const std::string compressed = CompressObject(content);
  const size_t parts = (compressed.size() + kPartBytes - 1) / kPartBytes;
  for (size_t number = parts; number-- > 0;) {
    api::ObjectPart& part = *batch_.add_parts();
    part.set_id(object.id.bytes());
    part.set_is_tree(object.is_tree);
    part.set_part(static_cast<int>(number));
    part.set_parts(static_cast<int>(parts));
    part.set_data(std::string_view(compressed).substr(number * kPartBytes, kPartBytes));
    // The store unpacks an object when its part 0 comes.
    batch_bytes_ += number == 0 ? content.size() : kPartBytes;
    if (batch_bytes_ >= kBatchBytes || static_cast<size_t>(batch_.parts_size()) >= kIdsPerRequest) {
      ABSL_RETURN_IF_ERROR(Flush());
    }
  }
  return absl::OkStatus();
}

absl::Status SnapshotUpload::Flush() {
  if (batch_.parts().empty()) return absl::OkStatus();
  batch_bytes_ = 0;
  return client_.Call<api::Empty>("snapshots.objects.put", std::exchange(batch_, {})).status();
}

absl::Status CopySnapshot(api::Snapshot& snapshot, ObjectSource& objects,
                          ObjectSource& base_objects, ObjectSink& sink) {
  ABSL_RETURN_IF_ERROR(CopyTree(ObjectId::FromHex(snapshot.tree()), objects, sink));
  if (snapshot.files_tree() != snapshot.tree()) {
    ABSL_RETURN_IF_ERROR(CopyTree(ObjectId::FromHex(snapshot.files_tree()), objects, sink));
  }
  ABSL_RETURN_IF_ERROR(CopyTree(ObjectId::FromHex(snapshot.history_tree()), objects, sink));
  absl::Status base = CopyTree(ObjectId::FromHex(snapshot.base_tree()), base_objects, sink);
  if (!IsMissingObject(base)) return base;
  snapshot.clear_base_tree();
  return absl::OkStatus();
}

absl::StatusOr<api::RecordSnapshotResult> StoreSnapshot(Client& client,
                                                        api::RecordSnapshotRequest request,
                                                        ObjectSource& objects,
                                                        ObjectSource& base_objects) {
  absl::Status failure = MissingObject({ObjectId::FromHex(request.snapshot().tree())});
  for (int attempt = 0;; ++attempt) {
    ABSL_ASSIGN_OR_RETURN(auto result,
                          client.Call<api::RecordSnapshotResult>("snapshots.record", request));
    if (result.forgotten() || result.has_snapshot()) return result;
    if (attempt == kAttempts) return failure;
    SnapshotUpload upload(client);
    absl::Status sent = CopySnapshot(*request.mutable_snapshot(), objects, base_objects, upload);
    if (!sent.ok() && !IsMissingObject(sent)) return sent;
    if (!sent.ok()) failure = sent;
  }
}

}  // namespace yoke
