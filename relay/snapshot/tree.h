// Looking into stored trees: one path, or all that differs between two.

#ifndef YOKE_RELAY_SNAPSHOT_TREE_H_
#define YOKE_RELAY_SNAPSHOT_TREE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "relay/snapshot/object.h"
#include "relay/snapshot/store.h"

namespace yoke {

// A few small trees can describe billions of files, so every walk stops at these.
inline constexpr size_t kMaxSnapshotEntries = 2'000'000;
inline constexpr size_t kMaxSnapshotPathBytes = 4095;

// Refuses, as `snapshot_too_large`, once a walk has met too many paths or too long a one.
class WalkBudget {
 public:
  absl::Status Spend(std::string_view path);

 private:
  size_t entries_ = 0;
  size_t bytes_ = 0;
};

struct FileVersion {
  uint32_t mode = 0;  // Zero: there is no such file.
  ObjectId id;

  bool operator==(const FileVersion&) const = default;
};

struct TreeChange {
  std::string path;
  FileVersion before;
  FileVersion after;
};

// The files, links and nested repositories that differ, by path. An empty id is an empty tree.
// Only folders that differ are read.
absl::StatusOr<std::vector<TreeChange>> CompareTrees(ObjectSource& source, const ObjectId& before,
                                                     const ObjectId& after);

// What is at `path`, which may be a folder.
absl::StatusOr<FileVersion> FindInTree(ObjectSource& source, const ObjectId& tree,
                                       std::string_view path);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_TREE_H_
