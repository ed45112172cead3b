// Git's index file, as gitformat-index(5) describes it. Nothing here does I/O.

#ifndef YOKE_RELAY_SNAPSHOT_INDEX_H_
#define YOKE_RELAY_SNAPSHOT_INDEX_H_

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "relay/snapshot/object.h"

namespace yoke {

// What tells that a file has not changed, with each number cut to 32 bits as git does.
struct FileStamp {
  static FileStamp Of(const struct stat& status);
  bool operator==(const FileStamp&) const = default;

  uint32_t changed_seconds = 0, changed_nanoseconds = 0;
  uint32_t modified_seconds = 0, modified_nanoseconds = 0;
  uint32_t inode = 0, user = 0, group = 0, size = 0;
};

struct IndexEntry {
  std::string path;
  ObjectId id;
  uint32_t mode = 0;
  FileStamp stamp;  // Zero where the file has to be read: in a conflict, or after `add -N`.
  bool assume_unchanged = false;
  bool skip_worktree = false;

  bool operator==(const IndexEntry&) const = default;
};

// One entry for each path, sorted; of a conflict, the side that `git add` consults. A sparse index
// also has folders, whose paths end in a slash. A split index is absl::IsUnimplemented, and
// anything else unreadable is `index_damaged`.
absl::StatusOr<std::vector<IndexEntry>> ParseIndex(std::string_view bytes, size_t id_size);

// An index of `entries`, which are sorted. Of their flags it keeps only `skip_worktree`.
std::string FormatIndex(std::span<const IndexEntry> entries, size_t id_size);

// Null if `path` is not among the sorted `entries`.
const IndexEntry* FindIndexEntry(std::span<const IndexEntry> entries, std::string_view path);

// The sorted `entries` below a folder.
std::span<const IndexEntry> IndexEntriesBelow(std::span<const IndexEntry> entries,
                                              std::string_view folder);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_INDEX_H_
