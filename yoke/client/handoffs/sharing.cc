#include "yoke/client/handoffs/sharing.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "relay/snapshot/tree.h"
#include "yoke/client/snapshots/remote_objects.h"

namespace yoke {
namespace {

constexpr size_t kMaxNamed = 10;

// Only trees, and only the few that differ, are read this way.
class CommittedTrees : public ObjectSource {
 public:
  explicit CommittedTrees(std::string root) : root_(std::move(root)) {}

  absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) override {
    for (const ObjectRef& object : objects) {
      ABSL_ASSIGN_OR_RETURN(std::string content,
                            RunForOutput(GitCommand(root_, {"cat-file", "tree", object.id.Hex()})));
      ABSL_RETURN_IF_ERROR(receive(object, std::move(content)));
    }
    return absl::OkStatus();
  }

 private:
  std::string root_;
};

class EitherSource : public ObjectSource {
 public:
  EitherSource(ObjectSource& first, ObjectSource& second) : first_(first), second_(second) {}

  absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) override {
    for (const ObjectRef& object : objects) {
      absl::StatusOr<std::string> content = first_.ReadOne(object);
      if (IsMissingObject(content.status())) content = second_.ReadOne(object);
      ABSL_RETURN_IF_ERROR(content.status());
      ABSL_RETURN_IF_ERROR(receive(object, *std::move(content)));
    }
    return absl::OkStatus();
  }

 private:
  ObjectSource& first_;
  ObjectSource& second_;
};

}  // namespace

absl::Status CheckForSecrets(Client& client, const api::Snapshot& snapshot, const ObjectId& known,
                             ObjectSource& known_objects, const std::vector<std::string>& allowed) {
  SnapshotDownload stored(client, snapshot.id());
  EitherSource both(stored, known_objects);
  ABSL_ASSIGN_OR_RETURN(const std::vector<TreeChange> changes,
                        CompareTrees(both, known, ObjectId::FromHex(snapshot.files_tree())));
  std::vector<ObjectRef> files;
  for (const TreeChange& change : changes) {
    const auto names_it = [&](const std::string& path) {
      return path == change.path || CanonicalPath(path) == JoinPath(snapshot.root(), change.path);
    };
    if (IsFileMode(change.after.mode) && std::ranges::none_of(allowed, names_it)) {
      files.push_back({.id = change.after.id, .path = change.path});
    }
  }
  std::vector<std::string> findings;
  std::string flags;
  size_t count = 0;
  ABSL_RETURN_IF_ERROR(stored.Read(files, [&](const ObjectRef& file, const std::string& content) {
    const std::string why = WhyFileLooksSecret(file.path, content);
    if (!why.empty() && ++count <= kMaxNamed) {
      findings.push_back(absl::StrCat(OneLine(file.path), " (", why, ")"));
      absl::StrAppend(&flags, " --allow-secret ", ShellQuote(file.path));
    }
    return absl::OkStatus();
  }));
  if (count == 0) return absl::OkStatus();
  return Refusal(
      "secret_in_handoff",
      absl::StrCat("Nothing was shared, because another person would get what looks like "
                   "a secret: ",
                   absl::StrJoin(findings, ", "),
                   count > kMaxNamed ? absl::StrCat(" and ", count - kMaxNamed, " more") : "", "."),
      "Remove the secret or add its file to .gitignore. To share it anyway, add:" + flags);
}

absl::Status CheckUncommittedForSecrets(Client& client, const api::Snapshot& snapshot,
                                        const std::vector<std::string>& allowed) {
  std::string tree;
  if (!snapshot.head().empty()) {
    ABSL_ASSIGN_OR_RETURN(tree, Git(snapshot.root(), {"rev-parse", snapshot.head() + "^{tree}"}));
  }
  CommittedTrees committed(snapshot.root());
  return CheckForSecrets(client, snapshot, ObjectId::FromHex(tree), committed, allowed);
}

void UnpinSnapshot(Client& client, const api::Snapshot& snapshot) {
  api::PinSnapshotRequest request;
  request.set_id(snapshot.id());
  client.Call<api::Snapshot>("snapshots.pin", request).IgnoreError();
}

std::string LeftOutNote(const api::Snapshot& snapshot) {
  std::vector<std::string> named;
  for (const api::LeftOutFile& file : snapshot.left_out()) {
    if (named.size() == kMaxNamed) break;
    named.push_back(absl::StrCat(OneLine(file.path()), " (", OneLine(file.reason()), ")"));
  }
  if (named.empty()) return "";
  const int64_t more = snapshot.left_out_count() - std::ssize(named);
  return absl::StrCat("Left out: ", absl::StrJoin(named, ", "),
                      more > 0 ? absl::StrCat(" and ", more, " more") : "", ".");
}

}  // namespace yoke
