// The worktrees that launches made on this computer.

#ifndef YOKE_RELAY_LAUNCHER_WORKTREE_LIST_H_
#define YOKE_RELAY_LAUNCHER_WORKTREE_LIST_H_

#include <algorithm>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/file.h"
#include "relay/launcher/runs.h"

namespace yoke {

inline absl::StatusOr<std::vector<std::string>> WorktreeDirectories(const Runs& runs) {
  const std::string root = CanonicalPath(runs.WorktreesDirectory());
  std::vector<std::string> paths;
  if (!Exists(root)) return paths;
  ABSL_ASSIGN_OR_RETURN(paths, ListDirectory(root));
  for (std::string& path : paths) path = JoinPath(root, path);
  std::erase_if(paths, [](const std::string& path) { return !IsDirectory(path); });
  return paths;
}

// Whether a run that has not finished works there.
inline absl::StatusOr<bool> HasWorker(const Runs& runs, const std::string& directory) {
  ABSL_ASSIGN_OR_RETURN(const auto unfinished, runs.Unfinished());
  return std::ranges::any_of(unfinished,
                             [&](const auto& run) { return run.second.directory() == directory; });
}

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_WORKTREE_LIST_H_
