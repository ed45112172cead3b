#include "yoke/client/snapshots/checkout.h"

#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "relay/capture/privacy.h"
#include "relay/snapshot/commits.h"
#include "yoke/client/snapshots/identity.h"
#include "yoke/client/snapshots/remote_objects.h"
#include "yoke/config/home.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

constexpr int kMaxLeftOutNamed = 1000;

std::string_view OmissionName(Omission reason) {
  switch (reason) {
    case Omission::kTooLarge:
      return "too_large";
    case Omission::kOverBudget:
      return "over_budget";
    case Omission::kNestedRepository:
      return "nested_repository";
    case Omission::kUnreadable:
      return "unreadable";
    case Omission::kRefusedByGit:
      return "refused_by_git";
    case Omission::kOutsideSparseCheckout:
      return "outside_sparse_checkout";
    case Omission::kPaused:
      return "paused";
  }
  return "";
}

}  // namespace

absl::StatusOr<api::Snapshot> TakeSnapshot(Client& client,
                                           const api::TakeSnapshotRequest& request) {
  api::TakeSnapshotRequest absolute = request;
  absolute.set_directory(CanonicalPath(request.directory()));
  const auto answer =
      AskRelay(kSnapshotService, "take", absolute.SerializeAsString(), absl::Minutes(30));
  if (api::Snapshot snapshot; answer.ok() && snapshot.ParseFromString(*answer)) return snapshot;
  if (!answer.ok() && RefusalCode(answer.status()) != "relay_not_running") return answer.status();
  ABSL_ASSIGN_OR_RETURN(const Checkout checkout, CheckoutToSnapshot(absolute.directory()));
  ABSL_ASSIGN_OR_RETURN(const TakeOptions options,
                        PermittedSnapshot(checkout, absolute.directory()));
  ABSL_ASSIGN_OR_RETURN(const auto scanner,
                        CheckoutScanner::Create(checkout, {.scratch = SnapshotScratch()}));
  ABSL_ASSIGN_OR_RETURN(const CheckoutSnapshot taken, scanner->Take(options));
  return StoreRequestedSnapshot(client, request, taken, checkout,
                                RememberedIdentity(checkout).key());
}

void AwaitSnapshots() { AskRelay(kSnapshotService, "await", "", absl::Seconds(10)).IgnoreError(); }

std::string SnapshotScratch() { return MachinePath("snapshots/scratch"); }

absl::StatusOr<Checkout> CheckoutToSnapshot(const std::string& directory) {
  // A folder that is gone must not be taken for the checkout above it.
  if (auto checkout = IsDirectory(directory) ? FindCheckout(directory) : std::nullopt) {
    return *std::move(checkout);
  }
  return Refusal("not_a_repository", absl::StrCat(directory, " is not in a git repository."),
                 "Run it in a git repository, or make one with: git init");
}

absl::StatusOr<TakeOptions> PermittedSnapshot(const Checkout& checkout,
                                              const std::string& directory) {
  const std::string home = CanonicalPath(MachineHome());
  ABSL_ASSIGN_OR_RETURN(const Privacy privacy, ReadPrivacy(home));
  if (privacy.IsPaused(absl::Now())) {
    return Refusal("capture_withheld", "Capture is paused, so no snapshot is taken.",
                   "Run: yield resume");
  }
  if (privacy.IsExcluded(directory)) {
    return Refusal("capture_withheld", absl::StrCat(directory, " is excluded from capture."),
                   "Run `yield status` to see the excluded folders, then: yield include DIR");
  }
  TakeOptions options;
  for (const std::string& folder : privacy.excluded)
    options.excluded.push_back(CanonicalPath(folder));
  // A home folder that is a repository holds our store and its tokens.
  if (IsWithin(home, checkout.root)) options.excluded.push_back(home);
  return options;
}

api::Snapshot DescribeSnapshot(const CheckoutSnapshot& taken, const Checkout& checkout,
                               const std::string& project) {
  api::Snapshot snapshot;
  snapshot.set_project(project);
  snapshot.set_root(checkout.root);
  *snapshot.mutable_taken_at() = ToTimestamp(absl::Now());
  snapshot.set_tree(taken.tree.Hex());
  snapshot.set_files_tree(taken.files_tree.Hex());
  snapshot.set_head(taken.head.Hex());
  snapshot.set_branch(taken.branch);
  snapshot.set_files(static_cast<int64_t>(taken.files));
  snapshot.set_bytes(static_cast<int64_t>(taken.bytes));
  snapshot.set_left_out_count(static_cast<int64_t>(taken.left_out.size()));
  for (const auto& [path, reason] : taken.left_out) {
    if (snapshot.left_out_size() == kMaxLeftOutNamed) break;
    api::LeftOutFile& file = *snapshot.add_left_out();
    file.set_path(path);
    file.set_reason(OmissionName(reason));
  }
  return snapshot;
}

absl::StatusOr<api::Snapshot> StoreRequestedSnapshot(Client& client,
                                                     const api::TakeSnapshotRequest& request,
                                                     const CheckoutSnapshot& taken,
                                                     const Checkout& checkout,
                                                     const std::string& project) {
  api::RecordSnapshotRequest record;
  api::Snapshot& snapshot = *record.mutable_snapshot() = DescribeSnapshot(taken, checkout, project);
  snapshot.set_session_id(request.session_id());
  if (request.has_pinned_until()) *snapshot.mutable_pinned_until() = request.pinned_until();
  if (request.commits() != api::TakeSnapshotRequest::NONE && !taken.head.empty()) {
    const bool all = request.commits() == api::TakeSnapshotRequest::ALL;
    SnapshotUpload upload(client);
    ABSL_ASSIGN_OR_RETURN(
        const ObjectId history,
        StoreCommits(checkout, taken.head, all ? CommitRange::kAll : CommitRange::kUnpushed,
                     SnapshotScratch(), upload));
    snapshot.set_history_tree(history.Hex());
  }
  ABSL_ASSIGN_OR_RETURN(const api::RecordSnapshotResult result,
                        StoreSnapshot(client, record, *taken.objects, *taken.objects));
  if (!result.forgotten()) return result.snapshot();
  return Refusal("session_forgotten", "That session was forgotten, so nothing more of it is kept.",
                 "Start a new session.");
}

}  // namespace yoke
