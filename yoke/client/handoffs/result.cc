#include "yoke/client/handoffs/result.h"

#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/snapshot/commits.h"
#include "yoke/api/handoffs/states.h"
#include "yoke/client/handoffs/sharing.h"
#include "yoke/client/handoffs/workspace.h"
#include "yoke/client/snapshots/checkout.h"
#include "yoke/client/snapshots/remote_objects.h"

namespace yoke {
namespace {

absl::StatusOr<api::Handoff> GetHandoff(Client& client, const std::string& link) {
  api::HandoffReference reference;
  reference.set_link(link);
  return client.Call<api::Handoff>("handoffs.get", reference);
}

absl::StatusOr<api::Snapshot> GetSnapshot(Client& client, const std::string& id) {
  api::GetSnapshotRequest request;
  request.set_id(id);
  return client.Call<api::Snapshot>("snapshots.get", request);
}

// What the giver sent is no secret from the giver.
absl::Status CheckResult(Client& client, const api::Handoff& handoff, const api::Snapshot& result,
                         const std::vector<std::string>& allowed) {
  if (handoff.taker_id() == handoff.giver_id()) return absl::OkStatus();
  const absl::StatusOr<api::Snapshot> given = GetSnapshot(client, handoff.snapshot_id());
  if (!given.ok()) return CheckUncommittedForSecrets(client, result, allowed);
  SnapshotDownload objects(client, given->id());
  return CheckForSecrets(client, result, ObjectId::FromHex(given->files_tree()), objects, allowed);
}

// Adds the snapshot's commits, and its files as one more commit if they differ from `parent`'s.
absl::StatusOr<std::string> CommitSnapshot(Client& client, const api::Snapshot& snapshot,
                                           const std::string& parent, const std::string& message,
                                           const std::string& root) {
  SnapshotDownload objects(client, snapshot.id());
  if (!snapshot.history_tree().empty() &&
      !Git(root, {"rev-list", "--quiet", "--objects", snapshot.head(), "--not", "--all"}).ok()) {
    ABSL_RETURN_IF_ERROR(AddCommits(objects, ObjectId::FromHex(snapshot.history_tree()),
                                    ObjectId::FromHex(snapshot.head()), root));
  }
  if (!parent.empty() &&
      Git(root, {"rev-parse", parent + "^{tree}"}).value_or("") == snapshot.tree()) {
    return parent;
  }
  ABSL_ASSIGN_OR_RETURN(const ObjectId commit,
                        CommitTree(objects, ObjectId::FromHex(snapshot.tree()),
                                   ObjectId::FromHex(parent), message, root));
  return commit.Hex();
}

// An earlier pull's branch may have been worked on, so it is never moved.
absl::StatusOr<std::string> NewBranch(const std::string& root, const api::Handoff& handoff,
                                      const api::Snapshot& result, const std::string& commit) {
  for (int number = 1;; ++number) {
    std::string name =
        absl::StrCat("yield-", handoff.id(), number == 1 ? "" : absl::StrCat("-", number));
    const std::string ref = "refs/heads/" + name;
    const auto tree = Git(root, {"rev-parse", "--quiet", "--verify", ref + "^{tree}"});
    if (!tree.ok()) {
      ABSL_RETURN_IF_ERROR(Git(root, {"update-ref", "-m", "yield pull", ref, commit, ""}).status());
      return name;
    }
    if (*tree == result.tree() &&
        (result.head().empty() ||
         Git(root, {"merge-base", "--is-ancestor", result.head(), ref}).ok())) {
      return name;
    }
  }
}

absl::StatusOr<std::string> WritePatch(const std::string& root, const api::Handoff& handoff,
                                       const std::string& base, const std::string& commit) {
  ABSL_ASSIGN_OR_RETURN(
      const std::string patch,
      RunForOutput(GitCommand(root, {"diff-tree", "-r", "--binary", "--full-index", "--no-renames",
                                     "--no-ext-diff", "--no-textconv", base, commit})));
  if (patch.empty()) return "";
  const std::string folder = JoinPath(HomeDirectory(), "yield");
  ABSL_RETURN_IF_ERROR(MakeDirectories(folder, 0777));
  std::string path = JoinPath(folder, handoff.id() + ".patch");
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(path, patch));
  return path;
}

absl::StatusOr<Checkout> CloneToPullInto(const std::string& directory,
                                         const api::Handoff& handoff) {
  std::optional<Checkout> checkout = FindCheckout(directory);
  if (checkout && (checkout->root == handoff.folder() ||
                   IsCloneOf(*checkout, handoff.remote(), handoff.root_commit()))) {
    return *std::move(checkout);
  }
  return Refusal("wrong_repository",
                 absl::StrCat(directory, " is not in a clone of ", handoff.project(), "."),
                 "Run it in one, such as the folder that it was given from: " + handoff.folder());
}

}  // namespace

absl::StatusOr<api::GivenHandoff> PublishHandoffResult(
    Client& client, const std::string& connection, const std::string& directory,
    api::ReportHandoffRequest report, const std::vector<std::string>& allowed_secrets) {
  ABSL_ASSIGN_OR_RETURN(const api::Handoff handoff, GetHandoff(client, report.id()));
  api::TakeSnapshotRequest take;
  take.set_connection(connection);
  take.set_directory(directory);
  take.set_commits(api::TakeSnapshotRequest::UNPUSHED);
  *take.mutable_pinned_until() = ToTimestamp(absl::Now() + kHandoffLifetime);
  ABSL_ASSIGN_OR_RETURN(const api::Snapshot result, TakeSnapshot(client, take));

  report.set_snapshot_id(result.id());
  const absl::Status safe = CheckResult(client, handoff, result, allowed_secrets);
  absl::StatusOr<api::Handoff> reported =
      safe.ok() ? client.Call<api::Handoff>("handoffs.report", report) : safe;
  if (!reported.ok()) {
    if (!absl::IsUnavailable(reported.status())) UnpinSnapshot(client, result);
    return reported.status();
  }
  api::GivenHandoff published;
  *published.mutable_handoff() = *std::move(reported);
  if (const std::string note = LeftOutNote(result); !note.empty()) published.add_notes(note);
  return published;
}

absl::StatusOr<api::PulledHandoff> PullHandoff(Client& client, const std::string& directory,
                                               const api::PullHandoffRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::Handoff handoff, GetHandoff(client, request.link()));
  if (handoff.result_snapshot_id().empty()) {
    return Refusal("no_result",
                   absl::StrCat("Handoff ", handoff.id(), " is ", handoff.state(),
                                ", and has no files to pull."),
                   "See how it stands: yield show " + handoff.id());
  }
  ABSL_ASSIGN_OR_RETURN(const Checkout checkout, CloneToPullInto(directory, handoff));
  const std::string& root = checkout.root;
  ABSL_ASSIGN_OR_RETURN(const api::Snapshot result,
                        GetSnapshot(client, handoff.result_snapshot_id()));

  // The files as they were given make a commit too, so that the next is the taker's work alone.
  const absl::StatusOr<api::Snapshot> given = GetSnapshot(client, handoff.snapshot_id());
  if (!given.ok() && (request.patch() || !absl::IsNotFound(given.status()))) return given.status();
  std::string base;
  if (given.ok()) {
    ABSL_ASSIGN_OR_RETURN(base,
                          CommitSnapshot(client, *given, given->head(),
                                         "Uncommitted work at handoff " + handoff.id(), root));
  }
  const std::string subject = handoff.task().empty() ? "Result of handoff " + handoff.id()
                                                     : Ellipsize(OneLine(handoff.task()), 72);
  const bool committed = !given.ok() || given->head() != result.head();
  ABSL_ASSIGN_OR_RETURN(
      const std::string commit,
      CommitSnapshot(client, result, committed ? result.head() : base,
                     absl::StrCat(subject, "\n\n", Printable(handoff.message()), "\n"), root));

  api::PulledHandoff pulled;
  if (request.patch()) {
    ABSL_ASSIGN_OR_RETURN(*pulled.mutable_patch(), WritePatch(root, handoff, base, commit));
  } else {
    ABSL_ASSIGN_OR_RETURN(*pulled.mutable_branch(), NewBranch(root, handoff, result, commit));
  }
  if (!base.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string changes,
                          Git(root, {"diff-tree", "-r", "--shortstat", base, commit}));
    pulled.set_changes(changes.empty() ? "no files changed" : absl::StripAsciiWhitespace(changes));
  }
  if (const std::string note = LeftOutNote(result); !note.empty()) pulled.add_notes(note);
  ABSL_ASSIGN_OR_RETURN(*pulled.mutable_handoff(),
                        client.Call<api::Handoff>("handoffs.pulled", handoff));
  return pulled;
}

}  // namespace yoke
