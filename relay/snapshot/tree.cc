#include "relay/snapshot/tree.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/refusal.h"

namespace yoke {
namespace {

constexpr size_t kMaxBytesOfAllPaths = size_t{256} << 20;

absl::StatusOr<std::string> ReadTree(ObjectSource& source, const ObjectId& id,
                                     const std::string& path) {
  if (id.empty()) return std::string();
  return source.ReadOne({id, true, path});
}

}  // namespace

absl::Status WalkBudget::Spend(std::string_view path) {
  bytes_ += path.size();
  if (++entries_ <= kMaxSnapshotEntries && path.size() <= kMaxSnapshotPathBytes &&
      bytes_ <= kMaxBytesOfAllPaths) {
    return absl::OkStatus();
  }
  return Refusal("snapshot_too_large",
                 absl::StrCat("The snapshot holds more than ", kMaxSnapshotEntries,
                              " paths, or paths that are too long."),
                 "Choose another turn with --turn.", absl::StatusCode::kResourceExhausted);
}

absl::StatusOr<std::vector<TreeChange>> CompareTrees(ObjectSource& source, const ObjectId& before,
                                                     const ObjectId& after) {
  std::vector<TreeChange> changes;
  std::vector<TreeChange> folders = {{"", {kTreeMode, before}, {kTreeMode, after}}};
  WalkBudget budget;
  while (!folders.empty()) {
    const TreeChange folder = std::move(folders.back());
    folders.pop_back();
    if (folder.before.id == folder.after.id) continue;
    ABSL_ASSIGN_OR_RETURN(const auto old_tree, ReadTree(source, folder.before.id, folder.path));
    ABSL_ASSIGN_OR_RETURN(const auto new_tree, ReadTree(source, folder.after.id, folder.path));
    ABSL_ASSIGN_OR_RETURN(const auto old_entries, ParseTree(old_tree, folder.before.id.size()));
    ABSL_ASSIGN_OR_RETURN(const auto new_entries, ParseTree(new_tree, folder.after.id.size()));
    // A file and a folder of one name are different things.
    absl::flat_hash_map<std::pair<std::string_view, bool>, std::pair<FileVersion, FileVersion>>
        both;
    for (const auto& [mode, name, id] : old_entries)
      both[{name, mode == kTreeMode}].first = {mode, id};
    for (const auto& [mode, name, id] : new_entries)
      both[{name, mode == kTreeMode}].second = {mode, id};
    for (const auto& [key, versions] : both) {
      if (versions.first == versions.second) continue;
      std::string path = JoinPath(folder.path, key.first);
      ABSL_RETURN_IF_ERROR(budget.Spend(path));
      (key.second ? folders : changes)
          .push_back({std::move(path), versions.first, versions.second});
    }
  }
  std::ranges::sort(changes, {}, &TreeChange::path);
  return changes;
}

absl::StatusOr<FileVersion> FindInTree(ObjectSource& source, const ObjectId& tree,
                                       std::string_view path) {
  FileVersion found{kTreeMode, tree};
  for (const std::string_view name : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (found.mode != kTreeMode) return FileVersion();
    ABSL_ASSIGN_OR_RETURN(const std::string content, ReadTree(source, found.id, ""));
    ABSL_ASSIGN_OR_RETURN(const auto entries, ParseTree(content, tree.size()));
    const auto entry = std::ranges::find(entries, name, &TreeEntry::name);
    if (entry == entries.end()) return FileVersion();
    found = {entry->mode, entry->id};
  }
  return found;
}

}  // namespace yoke
