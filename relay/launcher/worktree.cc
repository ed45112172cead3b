#include "relay/launcher/worktree.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

constexpr size_t kListedFiles = 50;

std::string Count(size_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

absl::StatusOr<std::string> Commit(const std::string& directory, const std::string& revision) {
  return Git(directory,
             {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

absl::StatusOr<int> CountCommits(const std::string& directory, const std::string& from) {
  ABSL_ASSIGN_OR_RETURN(const std::string text,
                        Git(directory, {"rev-list", "--count", from + "..HEAD", "--"}));
  int count = 0;
  if (!absl::SimpleAtoi(text, &count)) return absl::InternalError("git printed no count.");
  return count;
}

std::vector<std::string_view> Entries(std::string_view text) {
  return absl::StrSplit(text, '\0', absl::SkipEmpty());
}

// "XY path" for each path, whatever the user's settings hide.
absl::StatusOr<std::string> Status(const std::string& directory, bool ignored) {
  return Git(directory, {"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=none",
                         ignored ? "--untracked-files=normal" : "--untracked-files=all",
                         ignored ? "--ignored=traditional" : "--ignored=no"});
}

absl::StatusOr<Checkout> LinkedWorktree(const std::string& directory) {
  const std::optional<Checkout> found = FindCheckout(directory);
  if (found && found->root == CanonicalPath(directory) && found->git_dir != found->common_dir) {
    return *found;
  }
  return Refusal("worktree_broken", absl::StrCat(directory, " is no longer a git worktree."),
                 "If its repository moved, run `git worktree repair` there.");
}

using Restorer = std::function<absl::Status(const std::string&)>;

absl::Status Fill(const std::string& directory, const Restorer& restore) {
  // Unlike a reset, this runs the repository's post-checkout hook, as `git worktree add` would.
  if (!restore) return Git(directory, {"checkout", "--quiet", "--force"}).status();
  const std::string link = JoinPath(directory, ".git");
  ABSL_ASSIGN_OR_RETURN(const std::string target, ReadFile(link));
  ABSL_RETURN_IF_ERROR(RemoveTree(directory));
  ABSL_RETURN_IF_ERROR(restore(directory));
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(link, target, 0644));
  return Git(directory, {"reset", "--quiet"}).status();
}

absl::Status AddWorktree(const launcher::Workspace& workspace, const Restorer& restore = nullptr) {
  const std::string& checkout = workspace.checkout();
  const std::string& directory = workspace.directory();
  // While this file exists no worker has run here, so whatever is in the folder may go.
  const std::string unfinished = directory + ".creating";
  if (Exists(directory) && !Exists(unfinished)) return LinkedWorktree(directory).status();
  ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(directory))));
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(unfinished, ""));
  ABSL_RETURN_IF_ERROR(RemoveTree(directory));

  // `git worktree add` fails when it meets another one half done, so they take turns; the files,
  // which take the time, are checked out afterwards.
  ABSL_ASSIGN_OR_RETURN(Fd turn, LockFile(JoinPath(Dirname(directory), ".lock"), /*wait=*/true));
  // Forced twice, git takes over its record of a worktree whose folder has gone.
  std::vector<std::string> add = {"worktree", "add", "--quiet", "--no-checkout", "-f", "-f"};
  if (Commit(checkout, "refs/heads/" + workspace.branch()).ok()) {
    add.insert(add.end(), {"--", directory, workspace.branch()});
  } else {
    const std::string base = workspace.base().empty() ? "HEAD" : workspace.base();
    const absl::StatusOr<std::string> commit = Commit(checkout, base);
    if (!commit.ok()) {
      RemoveTree(unfinished).IgnoreError();
      return Refusal("base_not_found", absl::StrCat(base, " names no commit in ", checkout, "."),
                     "Make a first commit, name another with --base, or pass --in-place.");
    }
    add.insert(add.end(), {"-b", workspace.branch(), "--", directory, *commit});
  }
  ABSL_RETURN_IF_ERROR(Git(checkout, add).status());
  turn.Close();
  ABSL_RETURN_IF_ERROR(Fill(directory, restore));
  return RemoveTree(unfinished);
}

// Whether merging HEAD into `target` would change nothing.
bool AddsNothing(const std::string& directory, const std::string& target) {
  const absl::StatusOr<std::string> merged =
      Git(directory, {"merge-tree", "--write-tree", target, "HEAD"});
  const absl::StatusOr<std::string> tree = Git(directory, {"rev-parse", target + "^{tree}"});
  return merged.ok() && tree.ok() && *merged == *tree;
}

// Git reports no change to a file marked assume-unchanged or skip-worktree.
absl::StatusOr<size_t> CountUnwatchedFiles(const std::string& directory) {
  ABSL_ASSIGN_OR_RETURN(const std::string files, Git(directory, {"ls-files", "-v", "-z"}));
  return std::ranges::count_if(Entries(files), [&](std::string_view entry) {
    return (absl::ascii_islower(entry[0]) || entry[0] == 'S') &&
           Exists(JoinPath(directory, entry.substr(2)));
  });
}

}  // namespace

absl::StatusOr<std::string> PrepareWorkspace(const launcher::Workspace& workspace) {
  if (workspace.branch().empty()) {
    // A repository without commits can still be worked on in place.
    return Commit(workspace.directory(), "HEAD").value_or("");
  }
  ABSL_RETURN_IF_ERROR(AddWorktree(workspace));
  return Commit(workspace.directory(), "HEAD");
}

absl::Status RestoreWorktree(const launcher::Workspace& workspace, const Restorer& restore) {
  return AddWorktree(workspace, restore);
}

absl::StatusOr<launcher::Changes> ReadChanges(const std::string& directory,
                                              const std::string& base_commit) {
  launcher::Changes changes;
  ABSL_ASSIGN_OR_RETURN(const std::string status, Status(directory, /*ignored=*/false));
  std::vector<std::string_view> files;
  for (const std::string_view entry : Entries(status)) files.push_back(entry.substr(3));
  changes.set_uncommitted_files(static_cast<int>(files.size()));
  std::string committed;
  if (!base_commit.empty()) {
    ABSL_ASSIGN_OR_RETURN(const int commits, CountCommits(directory, base_commit));
    changes.set_commits(commits);
    ABSL_ASSIGN_OR_RETURN(committed,
                          Git(directory, {"diff", "--name-only", "-z", base_commit, "HEAD", "--"}));
    for (const std::string_view file : Entries(committed)) files.push_back(file);
  }
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  changes.set_file_count(static_cast<int>(files.size()));
  files.resize(std::min(files.size(), kListedFiles));
  for (const std::string_view file : files) changes.add_files(ValidUtf8(file));
  return changes;
}

absl::StatusOr<WorktreeSurvey> SurveyWorktree(const std::string& directory) {
  ABSL_ASSIGN_OR_RETURN(const Checkout worktree, LinkedWorktree(directory));
  WorktreeSurvey survey{.checkout = worktree.main_root};
  ABSL_ASSIGN_OR_RETURN(survey.branch, Git(directory, {"branch", "--show-current"}));
  const auto found = [&](WorktreeSurvey::State state, std::string detail) {
    survey.state = state;
    survey.detail = std::move(detail);
    return survey;
  };

  ABSL_ASSIGN_OR_RETURN(const std::string status, Status(directory, /*ignored=*/true));
  const std::vector<std::string_view> entries = Entries(status);
  const size_t ignored = std::ranges::count_if(
      entries, [](std::string_view entry) { return absl::StartsWith(entry, "!!"); });
  ABSL_ASSIGN_OR_RETURN(const size_t unwatched, CountUnwatchedFiles(directory));
  if (const size_t changed = entries.size() - ignored + unwatched; changed > 0) {
    return found(WorktreeSurvey::State::kUncommitted, Count(changed, "uncommitted path"));
  }

  ABSL_ASSIGN_OR_RETURN(const std::string target, Commit(survey.checkout, "HEAD"));
  ABSL_ASSIGN_OR_RETURN(const std::string name,
                        Git(survey.checkout, {"rev-parse", "--abbrev-ref", "HEAD"}));
  ABSL_ASSIGN_OR_RETURN(const int ahead, CountCommits(directory, target));
  // Commits on a detached head would be lost with the worktree, even if their content was merged.
  if (ahead > 0 && (survey.branch.empty() || !AddsNothing(directory, target))) {
    return found(WorktreeSurvey::State::kUnmerged,
                 absl::StrCat(Count(ahead, "commit"), " not in ", name));
  }
  if (ignored > 0) return found(WorktreeSurvey::State::kIgnored, Count(ignored, "ignored path"));
  return found(WorktreeSurvey::State::kMerged, absl::StrCat("all in ", name));
}

absl::Status RemoveWorktree(const std::string& directory) {
  ABSL_ASSIGN_OR_RETURN(const Checkout worktree, LinkedWorktree(directory));
  return Git(worktree.main_root,
             {"-c", "status.showUntrackedFiles=normal", "worktree", "remove", "--", directory})
      .status();
}

}  // namespace yoke
