#include "relay/snapshot/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "absl/status/status_macros.h"
#include "base/refusal.h"

namespace yoke {

absl::StatusOr<std::unique_ptr<ObjectSpool>> ObjectSpool::Open(const std::string& path,
                                                               uint64_t max_bytes) {
  std::unique_ptr<ObjectSpool> spool(new ObjectSpool);
  spool->path_ = path;
  spool->max_bytes_ = max_bytes;
  ABSL_ASSIGN_OR_RETURN(spool->file_, OpenFile(path, O_RDWR | O_CREAT));
  ABSL_ASSIGN_OR_RETURN(const FileInfo file, Stat(path));
  while (spool->size_ < file.size) {
    ABSL_ASSIGN_OR_RETURN(const std::string header,
                          ReadAt(spool->file_.get(), path, spool->size_, 1 + kSha256Size + 4));
    const size_t id_size = static_cast<unsigned char>(header[0]);
    if (header.size() < 1 + id_size + 4) break;
    const ObjectId id = ObjectId::FromBytes(std::string_view(header).substr(1, id_size));
    Extent extent{spool->size_ + 1 + id_size + 4, 0};
    for (size_t i = 4; i > 0; --i) {
      extent.size = extent.size << 8 | static_cast<unsigned char>(header[id_size + i]);
    }
    if (id.empty() || extent.offset + extent.size > file.size) break;
    spool->extents_[id] = extent;
    spool->size_ = extent.offset + extent.size;
  }
  return spool;
}

absl::Status ObjectSpool::Read(std::span<const ObjectRef> objects, Receiver receive) {
  for (const ObjectRef& object : objects) {
    const auto extent = extents_.find(object.id);
    if (extent == extents_.end()) return MissingObject(object);
    ABSL_ASSIGN_OR_RETURN(const std::string compressed,
                          ReadAt(file_.get(), path_, extent->second.offset, extent->second.size));
    ABSL_ASSIGN_OR_RETURN(auto content, DecompressObject(object.id, object.is_tree, compressed));
    ABSL_RETURN_IF_ERROR(receive(object, std::move(content)));
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::flat_hash_set<ObjectId>> ObjectSpool::Lacking(std::span<const ObjectId> ids) {
  absl::flat_hash_set<ObjectId> lacking;
  for (const ObjectId& id : ids) {
    if (!extents_.contains(id)) lacking.insert(id);
  }
  return lacking;
}

absl::Status ObjectSpool::Write(const ObjectRef& object, std::string_view content) {
  const std::string compressed = CompressObject(content);
  std::string record(1, static_cast<char>(object.id.size()));
  record.append(object.id.bytes());
  for (int i = 0; i < 4; ++i) record.push_back(static_cast<char>(compressed.size() >> (8 * i)));
  const Extent extent{size_ + record.size(), static_cast<uint32_t>(compressed.size())};
  record.append(compressed);
  if (size_ + record.size() > max_bytes_) {
    return Refusal("snapshot_queue_full", "No more snapshots can wait for the store.",
                   "Run `yield status` to see why the store cannot be reached.",
                   absl::StatusCode::kResourceExhausted);
  }
  if (lseek(file_.get(), static_cast<off_t>(size_), SEEK_SET) < 0) {
    return SystemError(errno, "write", path_);
  }
  ABSL_RETURN_IF_ERROR(WriteAll(file_.get(), path_, record));
  extents_[object.id] = extent;
  size_ += record.size();
  return absl::OkStatus();
}

absl::Status ObjectSpool::Flush() {
  if (ftruncate(file_.get(), static_cast<off_t>(size_)) != 0 || fdatasync(file_.get()) != 0) {
    return SystemError(errno, "write", path_);
  }
  return absl::OkStatus();
}

}  // namespace yoke
