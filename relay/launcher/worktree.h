// The git worktrees that workers run in.

#ifndef YOKE_RELAY_LAUNCHER_WORKTREE_H_
#define YOKE_RELAY_LAUNCHER_WORKTREE_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "relay/launcher/job.pb.h"

namespace yoke {

// Makes `workspace.directory()` ready for a worker, and returns the commit that it is at. A
// worktree that is there is left as it is, one that was pruned comes back from its branch, and one
// whose creation was cut short is made again.
absl::StatusOr<std::string> PrepareWorkspace(const launcher::Workspace& workspace);

// Makes a new worktree that holds exactly what `restore` writes, in place of its commit's files.
// `restore` is given a folder to create. A worktree that is there is left as it is.
absl::Status RestoreWorktree(const launcher::Workspace& workspace,
                             const std::function<absl::Status(const std::string&)>& restore);

// What a worker left in `directory` since `base_commit`.
absl::StatusOr<launcher::Changes> ReadChanges(const std::string& directory,
                                              const std::string& base_commit);

struct WorktreeSurvey {
  enum class State {
    kUncommitted,  // Holds changed or untracked files.
    kUnmerged,     // Holds commits that the checkout's current branch lacks.
    kIgnored,      // Merged, but holds files that git ignores.
    kMerged,
  };
  State state = State::kUncommitted;
  std::string checkout;
  std::string branch;  // Empty when detached.
  std::string detail;  // For people: "2 commits not in main".
};

// Work counts as merged also when it was squashed or rebased.
absl::StatusOr<WorktreeSurvey> SurveyWorktree(const std::string& directory);

// Git checks again that nothing is uncommitted. The branch stays.
absl::Status RemoveWorktree(const std::string& directory);

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_WORKTREE_H_
