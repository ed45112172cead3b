// Objects in one local file, for snapshots that wait until the store can be reached.

#ifndef YOKE_RELAY_SNAPSHOT_SPOOL_H_
#define YOKE_RELAY_SNAPSHOT_SPOOL_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "base/file.h"
#include "relay/snapshot/store.h"

namespace yoke {

// The file is a series of records: the id's size (1 byte), the id, the content's compressed size
// (4 bytes, lowest first) and the compressed content. Not thread-safe.
class ObjectSpool : public ObjectSource, public ObjectSink {
 public:
  // Creates the file if need be, and drops a last record that a crash cut short. A write that would
  // take it past `max_bytes` is `snapshot_queue_full`.
  static absl::StatusOr<std::unique_ptr<ObjectSpool>> Open(const std::string& path,
                                                           uint64_t max_bytes);

  absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) override;
  absl::StatusOr<absl::flat_hash_set<ObjectId>> Lacking(std::span<const ObjectId> ids) override;
  absl::Status Write(const ObjectRef& object, std::string_view content) override;
  absl::Status Flush() override;

 private:
  struct Extent {
    uint64_t offset;
    uint32_t size;
  };

  ObjectSpool() = default;

  std::string path_;
  Fd file_;
  uint64_t size_ = 0;
  uint64_t max_bytes_ = 0;
  absl::flat_hash_map<ObjectId, Extent> extents_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_SPOOL_H_
