// What a snapshot leaves out when a checkout holds too much.

#ifndef YOKE_RELAY_SNAPSHOT_BUDGET_H_
#define YOKE_RELAY_SNAPSHOT_BUDGET_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "relay/snapshot/object.h"

namespace yoke {

struct SnapshotBudget {
  uint64_t file_bytes = kMaxObjectBytes;
  uint64_t untracked_files = 100'000;
  uint64_t untracked_bytes = uint64_t{1} << 30;
  uint64_t total_bytes = uint64_t{4} << 30;
};

struct SnapshotWeight {
  void Add(uint64_t size, bool untracked) {
    total_bytes += size;
    untracked_bytes += untracked ? size : 0;
    untracked_files += untracked ? 1 : 0;
  }
  bool Fits(const SnapshotBudget& budget) const {
    return untracked_files <= budget.untracked_files && untracked_bytes <= budget.untracked_bytes &&
           total_bytes <= budget.total_bytes;
  }

  uint64_t untracked_files = 0;
  uint64_t untracked_bytes = 0;
  uint64_t total_bytes = 0;
};

struct WeighedFile {
  std::string_view group;  // Kept or left out whole: the file, or the untracked folder it is in.
  uint64_t size = 0;
  bool untracked = false;
};

// The groups to leave out so that the rest fits. The lightest are kept, so that a folder of data
// never crowds out a new source file.
std::vector<std::string_view> GroupsOverBudget(std::span<const WeighedFile> files,
                                               const SnapshotBudget& budget);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_BUDGET_H_
