#include "base/git.h"

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "base/file.h"

namespace yoke {
namespace {

// The folder named by a one-line file in `directory`, such as ".git" or "commondir".
std::string FollowPointer(const std::string& directory, std::string_view file) {
  const auto text = ReadFile(JoinPath(directory, file), 1 << 16);
  if (!text.ok()) return JoinPath(directory, file);
  return CanonicalPath(JoinPath(
      directory, absl::StripTrailingAsciiWhitespace(absl::StripPrefix(*text, "gitdir: "))));
}

}  // namespace

std::optional<Checkout> FindCheckout(const std::string& directory) {
  if (directory.empty()) return std::nullopt;
  for (std::string root = CanonicalPath(directory);; root = std::string(Dirname(root))) {
    const std::string git_dir = FollowPointer(root, ".git");
    if (Exists(JoinPath(git_dir, "HEAD"))) {
      if (!Exists(JoinPath(git_dir, "commondir"))) return Checkout{root, git_dir, git_dir, root};
      const std::string common = FollowPointer(git_dir, "commondir");
      return Checkout{root, git_dir, common,
                      Basename(common) == ".git" ? std::string(Dirname(common)) : root};
    }
    if (root == Dirname(root)) return std::nullopt;
  }
}

Command GitCommand(const std::string& directory, const std::vector<std::string>& args) {
  Environment environment = CurrentEnvironment();
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_NAMESPACE"}) {
    environment.erase(name);
  }
  environment["GIT_TERMINAL_PROMPT"] = "0";
  environment["GIT_OPTIONAL_LOCKS"] = "0";
  Command command{{"git"}, directory, std::move(environment)};
  command.argv.insert(command.argv.end(), args.begin(), args.end());
  return command;
}

absl::StatusOr<std::string> Git(const std::string& directory, const std::vector<std::string>& args,
                                const RunOptions& options) {
  ABSL_ASSIGN_OR_RETURN(std::string out, RunForOutput(GitCommand(directory, args), options));
  if (out.ends_with('\n')) out.pop_back();
  return out;
}

}  // namespace yoke
