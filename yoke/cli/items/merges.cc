#include "yoke/cli/items/merges.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/git.h"
#include "yoke/api/items/items.pb.h"

namespace yoke {
namespace {

struct Branch {
  std::string tip;
  std::string worktree;  // Where it is checked out, if anywhere.
  bool is_head = false;
};
using Branches = std::map<std::string, Branch>;  // By full ref.

Branches ListBranches(const std::string& checkout) {
  const std::string listing =
      Git(checkout,
          {"for-each-ref", "--format=%(refname)%00%(objectname)%00%(HEAD)%00%(worktreepath)",
           "refs/heads", "refs/remotes/origin"})
          .value_or("");
  Branches branches;
  for (const std::string_view line : absl::StrSplit(listing, '\n')) {
    const std::vector<std::string> cells = absl::StrSplit(line, '\0');
    if (cells.size() == 4) branches[cells[0]] = {cells[1], cells[3], cells[2] == "*"};
  }
  return branches;
}

const Branch* FirstOf(const Branches& branches, std::initializer_list<std::string> refs) {
  for (const std::string& ref : refs) {
    if (const auto it = branches.find(ref); it != branches.end()) return &it->second;
  }
  return nullptr;
}

// Also true after a rebase or a squash, which leave the changes but not the commits.
bool Contains(const std::string& checkout, const std::string& target, const std::string& commit) {
  const absl::StatusOr<std::string> base = Git(checkout, {"merge-base", target, commit});
  if (!base.ok()) return false;
  if (*base == commit) return true;
  const auto merged = Git(checkout, {"merge-tree", "--write-tree", target, commit});
  return merged.ok() && *merged == Git(checkout, {"rev-parse", target + "^{tree}"}).value_or("");
}

// Returns whether it learned anything.
bool Check(const std::string& checkout, const Branches& branches, api::Merge& merge) {
  const Branch* branch =
      FirstOf(branches, {"refs/heads/" + merge.branch(), "refs/remotes/origin/" + merge.branch()});
  const std::string commit = branch != nullptr ? branch->tip : merge.commit();
  if (commit.empty()) return false;
  // New workers start from the checkout's HEAD. Standing on the branch itself merges nothing.
  std::string target = "HEAD";
  if (branch != nullptr && branch->is_head) {
    const Branch* trunk =
        FirstOf(branches, {"refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD"});
    target = trunk == nullptr ? "" : trunk->tip;
  } else if (std::ranges::none_of(branches, [](const auto& each) { return each.second.is_head; })) {
    target = "";  // Detached.
  }
  merge.set_merged(!target.empty() && Contains(checkout, target, commit));
  if (!merge.merged() && commit == merge.commit()) return false;
  merge.set_commit(commit);
  // Work that is not committed yet would make an empty branch look merged.
  return branch == nullptr || branch->is_head || !IsDirectory(branch->worktree) ||
         Git(branch->worktree, {"status", "--porcelain"}).value_or("unreadable").empty();
}

absl::Status Record(Context& context, const api::PendingMergesRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Merges pending,
                        context.Call<api::Merges>("items.merges.pending", request));
  if (pending.merges().empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::string checkout, ProjectCheckout(context, pending.project_id()));
  if (checkout.empty()) return absl::OkStatus();
  const Branches branches = ListBranches(checkout);
  api::Merges learned;
  for (api::Merge& merge : *pending.mutable_merges()) {
    if (Check(checkout, branches, merge)) *learned.add_merges() = merge;
  }
  if (learned.merges().empty()) return absl::OkStatus();
  return context.Call<api::Merges>("items.merges.record", learned).status();
}

}  // namespace

absl::Status RecordMerges(Context& context, std::string_view item) {
  api::PendingMergesRequest request;
  request.set_item(item);
  return Record(context, request);
}

absl::Status RecordProjectMerges(Context& context, std::string_view project, bool needed_only) {
  api::PendingMergesRequest request;
  request.set_project(project);
  request.set_needed_only(needed_only);
  return Record(context, request);
}

absl::StatusOr<std::string> ProjectCheckout(Context& context, std::string_view project_id) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const RegisteredCheckout* here = config->CheckoutAt(CurrentDirectory());
  if (here != nullptr && here->project_id == project_id) return here->checkout;
  for (const RegisteredCheckout& entry : config->checkouts) {
    if (entry.project_id == project_id && IsDirectory(entry.checkout)) return entry.checkout;
  }
  return "";
}

}  // namespace yoke
