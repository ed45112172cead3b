// The git command line, and finding repositories without it.

#ifndef YOKE_BASE_GIT_H_
#define YOKE_BASE_GIT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/subprocess.h"

namespace yoke {

struct Checkout {
  std::string root;        // The top of the working tree.
  std::string git_dir;     // Its own git folder.
  std::string common_dir;  // The one that all its worktrees share.
  std::string main_root;   // For a linked worktree the checkout it was added to, else `root`.
};

// The working tree that holds `directory`, with canonical paths. It starts no process.
std::optional<Checkout> FindCheckout(const std::string& directory);

// `git ARGS` in `directory`: unaffected by the repository variables of a git hook that we may be
// running under, never prompting, and taking no optional locks.
Command GitCommand(const std::string& directory, const std::vector<std::string>& args);

// Runs GitCommand() and returns its output, less a final newline.
absl::StatusOr<std::string> Git(const std::string& directory, const std::vector<std::string>& args,
                                const RunOptions& options = {});

}  // namespace yoke

#endif  // YOKE_BASE_GIT_H_
