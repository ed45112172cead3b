#include "relay/snapshot/budget.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace yoke {

std::vector<std::string_view> GroupsOverBudget(std::span<const WeighedFile> files,
                                               const SnapshotBudget& budget) {
  absl::flat_hash_map<std::string_view, SnapshotWeight> groups;
  for (const WeighedFile& file : files) groups[file.group].Add(file.size, file.untracked);
  const auto share = [](uint64_t part, uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole + 1);
  };
  std::vector<std::pair<double, std::string_view>> order;
  order.reserve(groups.size());
  for (const auto& [group, weight] : groups) {
    order.emplace_back(std::max({share(weight.untracked_files, budget.untracked_files),
                                 share(weight.untracked_bytes, budget.untracked_bytes),
                                 share(weight.total_bytes, budget.total_bytes)}),
                       group);
  }
  std::ranges::sort(order);
  SnapshotWeight kept;
  std::vector<std::string_view> over;
  for (const auto& [unused, group] : order) {
    const SnapshotWeight& weight = groups[group];
    const SnapshotWeight sum = {kept.untracked_files + weight.untracked_files,
                                kept.untracked_bytes + weight.untracked_bytes,
                                kept.total_bytes + weight.total_bytes};
    if (sum.Fits(budget)) {
      kept = sum;
    } else {
      over.push_back(group);
    }
  }
  return over;
}

}  // namespace yoke
