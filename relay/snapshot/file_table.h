// A checkout's files in memory, and the git trees that they make. Nothing here does I/O.

#ifndef YOKE_RELAY_SNAPSHOT_FILE_TABLE_H_
#define YOKE_RELAY_SNAPSHOT_FILE_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "relay/snapshot/object.h"

namespace yoke {

struct ScannedFile {
  bool SameVersion(const ScannedFile& other) const {
    return mode == other.mode && id == other.id && own_id == other.own_id;
  }

  uint32_t mode = 0;
  ObjectId id;
  ObjectId own_id;  // Of the bytes on disk, which git may convert.
  bool untracked = false;
  uint32_t size = 0;
  uint64_t basis = 0;  // A hash of all that the ids follow from. Zero: read the file again.
};

using ObjectContents = absl::flat_hash_map<ObjectId, std::shared_ptr<const std::string>>;

class FileTable {
 public:
  // Whole paths sort as git sorts the entries of its trees.
  using Files = absl::btree_map<std::string, ScannedFile>;

  const Files& files() const { return files_; }
  const ScannedFile* Find(std::string_view path) const;

  // Removes the file, given nothing. Returns what was there.
  std::optional<ScannedFile> Set(std::string_view path, const std::optional<ScannedFile>& file);

  struct Trees {
    ObjectId tree;
    ObjectId files_tree;
  };
  // Hashes only the folders that have changed, and adds the content of all to `contents`.
  Trees Build(size_t id_size, ObjectContents& contents);

 private:
  struct Folder {
    Trees ids;
    std::shared_ptr<const std::string> tree, files_tree;
  };
  Trees BuildFolder(const std::string& prefix, size_t id_size);

  Files files_;
  absl::flat_hash_map<std::string, Folder> folders_;  // By path with a final slash; "" is the top.
};

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_FILE_TABLE_H_
