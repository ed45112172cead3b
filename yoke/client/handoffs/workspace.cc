#include "yoke/client/handoffs/workspace.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/refusal.h"
#include "relay/snapshot/commits.h"
#include "yoke/client/snapshots/identity.h"
#include "yoke/client/snapshots/remote_objects.h"

namespace yoke {
namespace {

// The clone's own settings that its copy needs: remotes, who commits, and filters such as LFS.
constexpr char kCopiedSettings[] =
    R"(^(remote\..*|branch\..*\.(remote|merge)|user\..*|filter\..*|core\.(autocrlf|eol|sshcommand)|extensions\.partialclone)$)";

// A local mirror hard-links the objects, and has the remote-tracking refs too.
absl::Status CopyRepository(const std::string& clone, const std::string& directory) {
  const std::optional<Checkout> source = FindCheckout(clone);
  const std::string git_dir = JoinPath(directory, ".git");
  ABSL_RETURN_IF_ERROR(Git(directory, {"clone", "--quiet", "--mirror", "--origin", "yield-source",
                                       "--", source ? source->common_dir : clone, git_dir})
                           .status());
  const auto configure = [&](std::vector<std::string> args) {
    args.insert(args.begin(), {"config", "--file", JoinPath(git_dir, "config")});
    return Git(directory, args).status();
  };
  ABSL_RETURN_IF_ERROR(configure({"--remove-section", "remote.yield-source"}));
  ABSL_RETURN_IF_ERROR(configure({"core.bare", "false"}));
  const std::string settings =
      Git(clone, {"config", "--local", "-z", "--get-regexp", kCopiedSettings}).value_or("");
  for (const std::string_view entry : absl::StrSplit(settings, '\0', absl::SkipEmpty())) {
    const size_t newline = entry.find('\n');
    const std::string key(entry.substr(0, newline));
    std::string value(newline == std::string_view::npos ? "true" : entry.substr(newline + 1));
    if (key.ends_with("url") && value.starts_with('.'))
      value = CanonicalPath(JoinPath(clone, value));
    ABSL_RETURN_IF_ERROR(configure({"--add", key, value}));
  }
  return absl::OkStatus();
}

absl::Status GatherCommits(Client& client, const api::Snapshot& snapshot,
                           const std::string& directory) {
  const auto add = [&]() -> absl::Status {
    if (Git(directory, {"rev-list", "--quiet", "--objects", snapshot.head(), "--not", "--all"})
            .ok()) {
      return absl::OkStatus();
    }
    if (snapshot.history_tree().empty()) return Refusal("commits_missing", "", "");
    SnapshotDownload objects(client, snapshot.id());
    return AddCommits(objects, ObjectId::FromHex(snapshot.history_tree()),
                      ObjectId::FromHex(snapshot.head()), directory);
  };
  absl::Status added = add();
  if (RefusalCode(added) != "commits_missing") return added;
  Git(directory, {"fetch", "--quiet", "--all", "--no-recurse-submodules"}).IgnoreError();
  added = add();
  if (RefusalCode(added) != "commits_missing") return added;
  return Refusal("commits_missing",
                 absl::StrCat("This computer lacks history that commit ",
                              snapshot.head().substr(0, 12), " builds on, and could not fetch it."),
                 "Run `git fetch` in a clone of the repository, and try again from there.");
}

absl::Status CheckOutInPlace(const api::Snapshot& snapshot, const std::string& directory) {
  const std::string branch = "refs/heads/" + snapshot.branch();
  const bool unborn = snapshot.head().empty();
  const bool on_branch = !snapshot.branch().empty() &&
                         (unborn ? Git(directory, {"update-ref", "-d", branch})
                                 : Git(directory, {"update-ref", branch, snapshot.head()}))
                             .ok();
  if (on_branch) {
    ABSL_RETURN_IF_ERROR(Git(directory, {"symbolic-ref", "HEAD", branch}).status());
  } else if (!unborn) {
    ABSL_RETURN_IF_ERROR(
        Git(directory, {"update-ref", "--no-deref", "HEAD", snapshot.head()}).status());
  }
  if (!unborn) ABSL_RETURN_IF_ERROR(Git(directory, {"read-tree", snapshot.head()}).status());
  // A file that was handed over must not drop out of the result because a rule here ignores it.
  ABSL_ASSIGN_OR_RETURN(
      const std::string ignored,
      Git(directory, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard"}));
  if (ignored.empty()) return absl::OkStatus();
  return Git(directory,
             {"--literal-pathspecs", "add", "--intent-to-add", "--force", "--pathspec-from-file=-",
              "--pathspec-file-nul"},
             {.input = ignored})
      .status();
}

absl::Status Attach(Client& client, const api::Snapshot& snapshot, const std::string& clone,
                    const std::string& directory) {
  if (clone.empty()) {
    const bool sha256 = ObjectId::FromHex(snapshot.tree()).size() == kSha256Size;
    ABSL_RETURN_IF_ERROR(
        Git(directory,
            {"init", "--quiet", sha256 ? "--object-format=sha256" : "--object-format=sha1"})
            .status());
  } else {
    ABSL_RETURN_IF_ERROR(CopyRepository(clone, directory));
  }
  if (!snapshot.head().empty()) ABSL_RETURN_IF_ERROR(GatherCommits(client, snapshot, directory));
  return CheckOutInPlace(snapshot, directory);
}

}  // namespace

bool IsCloneOf(const Checkout& checkout, std::string_view remote, std::string_view root_commit) {
  const RepositoryIdentity identity = RememberedIdentity(checkout);
  if (!remote.empty() && identity.remote == remote) return true;
  // Two repositories made from one template share a root commit, but not a remote.
  return !root_commit.empty() && identity.root_commit == root_commit &&
         (remote.empty() || identity.remote.empty());
}

std::string FindClone(const Config& config, const std::string& near, std::string_view remote,
                      std::string_view root_commit) {
  std::vector<std::string> folders = {near};
  folders.reserve(config.checkouts.size() + 1);
  for (const RegisteredCheckout& known : config.checkouts) folders.push_back(known.checkout);
  for (const std::string& folder : folders) {
    const auto checkout = IsDirectory(folder) ? FindCheckout(folder) : std::nullopt;
    if (checkout && IsCloneOf(*checkout, remote, root_commit)) return checkout->root;
  }
  return "";
}

absl::Status AttachHistory(Client& client, const api::Snapshot& snapshot, const std::string& clone,
                           const std::string& directory) {
  const std::string git_dir = JoinPath(directory, ".git");
  if (Exists(git_dir)) {
    return Refusal("directory_not_empty", absl::StrCat(directory, " is a repository already."),
                   "Name a new folder with --into.", absl::StatusCode::kAlreadyExists);
  }
  absl::Status attached = Attach(client, snapshot, clone, directory);
  if (!attached.ok()) RemoveTree(git_dir).IgnoreError();
  return attached;
}

}  // namespace yoke
