#include "yoke/engine/items/items.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/items/functions.h"
#include "yoke/engine/items/rows.h"
#include "yoke/engine/projects/projects.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke {
namespace {

using item_rows::IsClosed;
using item_rows::Record;

constexpr size_t kMaxTitleCharacters = 200;
constexpr size_t kMaxBodyBytes = 256 << 10;
constexpr size_t kMaxNoteBytes = 16 << 10;

absl::Status Invalid(std::string_view code, std::string_view message, std::string_view hint) {
  return Refusal(code, message, hint, absl::StatusCode::kInvalidArgument);
}

absl::StatusOr<std::string> CleanTitle(std::string_view given) {
  std::string title = OneLine(StripByteOrderMark(given));
  if (!title.empty() && CharacterCount(title) <= kMaxTitleCharacters) return title;
  return Invalid("title_invalid", "A title needs from 1 to 200 characters.",
                 "Put the details in --body.");
}

absl::Status SetBody(Call& call, const api::Item& item, std::string_view body) {
  if (body.size() > kMaxBodyBytes) {
    return Invalid("body_too_large", "An item's body can hold 256 KiB.",
                   "Commit the text to the repository and name its path.");
  }
  return call.db().Exec("UPDATE items SET body = ? WHERE ref = ?", {body, item.ref()});
}

absl::Status AddNote(Call& call, const api::Item& item, std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.empty() || text.size() > kMaxNoteBytes) {
    return Invalid("note_invalid", "A progress entry needs from 1 to 16,384 bytes.",
                   "Say briefly what changed.");
  }
  ABSL_ASSIGN_OR_RETURN(const std::string author, DescribeCaller(call));
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "INSERT INTO item_progress (item, account_id, at, author, entry) VALUES (?, ?, ?, ?, ?)",
      {item.ref(), call.caller().account_id, call.now(), author, text}));
  return Record(call, item, "ItemProgressLogged", "");
}

absl::Status ChangeBranch(Call& call, api::Item& item, std::string_view branch) {
  branch = absl::StripAsciiWhitespace(branch);
  if (branch == item.branch()) return absl::OkStatus();
  if (branch.size() > 250 || branch.starts_with('-') || Printable(branch) != branch ||
      branch.find_first_of(" \t\n~^:?*[\\") != branch.npos || branch.find("..") != branch.npos ||
      branch.find("@{") != branch.npos) {
    return Invalid("branch_invalid", "git does not allow that name for a branch.",
                   "Use a name from: git branch");
  }
  item.set_branch(branch);
  item.clear_branch_commit();
  item.set_merged(false);
  return Record(call, item, "ItemBranchSet", branch);
}

absl::Status ChangeStatus(Call& call, api::Item& item, const std::string& status) {
  if (status.empty() || status == item.status()) return absl::OkStatus();
  if (item.has_claim()) ABSL_RETURN_IF_ERROR(CheckAuthorityOver(call, item.claim()));
  ABSL_RETURN_IF_ERROR(
      Record(call, item, "ItemStatusChanged", absl::StrCat(item.status(), " -> ", status)));
  if (IsClosed(item)) {  // Reopened work will have more to merge.
    item.clear_branch_commit();
    item.set_merged(false);
  }
  item.set_status(status);
  if (!IsClosed(item)) return absl::OkStatus();
  item.set_blocked(false);
  item.clear_blocked_reason();
  item.set_frozen(false);
  if (!item.has_claim()) return absl::OkStatus();
  return ReleaseClaim(call, *item.mutable_claim(), status == "done" ? "completed" : status, "");
}

absl::Status ChangeFlags(Call& call, api::Item& item, const api::UpdateItemRequest& request) {
  if ((request.has_block() && request.unblock()) || (request.freeze() && request.unfreeze())) {
    return UsageError("Two of the flags undo each other.", "Leave one out.");
  }
  if (request.has_block()) {
    item.set_blocked(true);
    item.set_blocked_reason(Ellipsize(OneLine(request.block()), 500));
    if (item.blocked_reason().empty()) {
      return Invalid("block_reason_required", "A block must say what is in the way.",
                     "Give a reason.");
    }
    ABSL_RETURN_IF_ERROR(Record(call, item, "ItemBlocked", item.blocked_reason()));
  } else if (request.unblock() && item.blocked()) {
    item.set_blocked(false);
    item.clear_blocked_reason();
    ABSL_RETURN_IF_ERROR(Record(call, item, "ItemUnblocked", ""));
  }
  if (item.frozen() ? !request.unfreeze() : !request.freeze()) return absl::OkStatus();
  item.set_frozen(!item.frozen());
  return Record(call, item, item.frozen() ? "ItemFrozen" : "ItemUnfrozen", "");
}

absl::Status ChangeDependencies(Call& call, const api::Item& item,
                                const google::protobuf::RepeatedPtrField<std::string>& refs,
                                bool add) {
  for (const std::string& ref : refs) {
    ABSL_ASSIGN_OR_RETURN(const api::Item other, item_rows::Find(call, ref));
    ABSL_ASSIGN_OR_RETURN(const bool changed,
                          (add ? item_rows::Link : item_rows::Unlink)(call, item, other));
    if (!changed) continue;
    ABSL_RETURN_IF_ERROR(
        Record(call, item, add ? "DependencyAdded" : "DependencyRemoved", other.ref()));
  }
  return absl::OkStatus();
}

bool IsCommitId(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         std::ranges::all_of(text, absl::ascii_isxdigit);
}

}  // namespace

absl::StatusOr<api::Item> ResolveItem(Call& call, std::string_view ref) {
  ABSL_ASSIGN_OR_RETURN(api::Item item, item_rows::Find(call, ref));
  ABSL_RETURN_IF_ERROR(item_rows::AddDependencies(call, item));
  ABSL_ASSIGN_OR_RETURN(std::vector<SqlRow> rows,
                        call.db().Query("SELECT body FROM items WHERE ref = ?", {item.ref()}));
  item.set_body(rows[0].Text(0));
  ABSL_ASSIGN_OR_RETURN(rows,
                        call.db().Query("SELECT item FROM item_dependencies WHERE prerequisite "
                                        "= ? ORDER BY LENGTH(item), item",
                                        {item.ref()}));
  for (const SqlRow& row : rows) item.add_dependants(row.Text(0));
  ABSL_ASSIGN_OR_RETURN(rows, call.db().Query("SELECT at, author, entry FROM item_progress WHERE "
                                              "item = ? ORDER BY n DESC LIMIT 200",
                                              {item.ref()}));
  for (const SqlRow& row : std::views::reverse(rows)) {
    api::ProgressEntry& entry = *item.add_progress();
    *entry.mutable_at() = ToTimestamp(row.Time(0));
    entry.set_author(row.Text(1));
    entry.set_text(row.Text(2));
  }
  return item;
}

absl::Status CheckStartable(const api::Item& item) {
  const std::string update = absl::StrCat("yoke items update ", item.ref());
  if (IsClosed(item)) {
    return Refusal("item_closed", absl::StrCat(item.ref(), " is ", item.status(), "."),
                   absl::StrCat("To reopen it: ", update, " --status implementing"));
  }
  if (item.frozen()) {
    return Refusal("item_frozen", absl::StrCat(item.ref(), " is frozen."),
                   absl::StrCat("To bring it back: ", update, " --unfreeze"));
  }
  if (item.blocked()) {
    return Refusal("item_blocked", absl::StrCat(item.ref(), " is blocked: ", item.blocked_reason()),
                   absl::StrCat("Once that is settled: ", update, " --unblock"));
  }
  for (const api::Dependency& dependency : item.dependencies()) {
    if (dependency.met()) continue;
    return Refusal("item_waiting",
                   absl::StrCat(item.ref(), " must wait: ", dependency.missing(), "."),
                   "See what can start now: yoke frontier list");
  }
  return absl::OkStatus();
}

absl::Status SetItemBranch(Call& call, std::string_view ref, std::string_view branch) {
  ABSL_ASSIGN_OR_RETURN(api::Item item, item_rows::Find(call, ref));
  ABSL_RETURN_IF_ERROR(ChangeBranch(call, item, branch));
  return item_rows::Save(call, item);
}

absl::StatusOr<api::Item> CreateItem(Call& call, const api::CreateItemRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
  ABSL_ASSIGN_OR_RETURN(const std::string title, CleanTitle(request.title()));
  ABSL_ASSIGN_OR_RETURN(
      const int64_t last,
      call.db().QueryInt("SELECT MAX(number) FROM items WHERE project_id = ?", {project.id()}));
  const std::string ref = absl::StrCat(project.prefix(), "-", last + 1);
  // With ON CONFLICT, PostgreSQL reports a race for the number as a conflict, which is tried again.
  ABSL_ASSIGN_OR_RETURN(
      const int64_t created,
      call.db().Change("INSERT INTO items (ref, account_id, project_id, number, title, priority, "
                       "created_at, updated_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7) "
                       "ON CONFLICT DO NOTHING",
                       {ref, call.caller().account_id, project.id(), last + 1, title,
                        item_rows::PriorityRank(request.priority()), call.now()}));
  if (created == 0) return absl::InternalError(absl::StrCat(ref, " exists in another project."));
  ABSL_ASSIGN_OR_RETURN(const api::Item item, item_rows::Find(call, ref));
  ABSL_RETURN_IF_ERROR(SetBody(call, item, request.body()));
  ABSL_RETURN_IF_ERROR(Record(call, item, "ItemCreated", title));
  if (!request.depends_on().empty()) {
    ABSL_RETURN_IF_ERROR(ChangeDependencies(call, item, request.depends_on(), /*add=*/true));
    ABSL_RETURN_IF_ERROR(item_rows::Save(call, item));
  }
  return ResolveItem(call, ref);
}

absl::StatusOr<api::Item> UpdateItem(Call& call, const api::UpdateItemRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Item item, item_rows::Find(call, request.item()));
  api::UpdateItemRequest changes = request;
  changes.clear_item();
  if (changes.ByteSizeLong() == 0) {
    return UsageError("There is nothing to change.", "See yoke items update --help");
  }
  if (request.has_title()) {
    ABSL_ASSIGN_OR_RETURN(*item.mutable_title(), CleanTitle(request.title()));
    ABSL_RETURN_IF_ERROR(Record(call, item, "ItemUpdated", "title: " + item.title()));
  }
  if (request.has_body()) {
    ABSL_RETURN_IF_ERROR(SetBody(call, item, request.body()));
    ABSL_RETURN_IF_ERROR(Record(call, item, "ItemUpdated", "body"));
  }
  if (!request.priority().empty() && request.priority() != item.priority()) {
    item.set_priority(request.priority());
    ABSL_RETURN_IF_ERROR(Record(call, item, "ItemUpdated", "priority: " + item.priority()));
  }
  if (!request.note().empty()) ABSL_RETURN_IF_ERROR(AddNote(call, item, request.note()));
  ABSL_RETURN_IF_ERROR(ChangeFlags(call, item, request));
  ABSL_RETURN_IF_ERROR(ChangeDependencies(call, item, request.drop_dependency(), /*add=*/false));
  ABSL_RETURN_IF_ERROR(ChangeDependencies(call, item, request.depends_on(), /*add=*/true));
  if (request.has_branch()) ABSL_RETURN_IF_ERROR(ChangeBranch(call, item, request.branch()));
  ABSL_RETURN_IF_ERROR(ChangeStatus(call, item, request.status()));
  if (request.merged() && !item.merged()) {
    if (item.branch().empty()) {
      return Refusal("item_has_no_branch", absl::StrCat(item.ref(), " has no branch to merge."),
                     "Leave out --merged, or add --branch NAME.");
    }
    item.set_merged(true);
    ABSL_RETURN_IF_ERROR(Record(call, item, "ItemMerged", item.branch() + ", by hand"));
  }
  ABSL_RETURN_IF_ERROR(item_rows::Save(call, item));
  return ResolveItem(call, item.ref());
}

absl::StatusOr<api::Item> AppendProgress(Call& call, const api::AppendProgressRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::Item item, item_rows::Find(call, request.item()));
  ABSL_RETURN_IF_ERROR(AddNote(call, item, request.text()));
  ABSL_RETURN_IF_ERROR(item_rows::Save(call, item));
  return ResolveItem(call, item.ref());
}

absl::StatusOr<api::Merges> RecordMergeFacts(Call& call, const api::Merges& request) {
  api::Merges recorded;
  for (const api::Merge& merge : request.merges()) {
    ABSL_ASSIGN_OR_RETURN(api::Item item, item_rows::Find(call, merge.item()));
    // It may have been reopened, or given another branch, since git was asked.
    if (item.status() != "done" || item.merged() || item.branch() != merge.branch()) continue;
    if (IsCommitId(merge.commit())) item.set_branch_commit(merge.commit());
    item.set_merged(merge.merged());
    if (merge.merged()) ABSL_RETURN_IF_ERROR(Record(call, item, "ItemMerged", item.branch()));
    ABSL_RETURN_IF_ERROR(item_rows::Save(call, item));
    *recorded.add_merges() = merge;
  }
  return recorded;
}

absl::StatusOr<api::Claim> AcquireWork(Call& call, const api::AcquireWorkRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Item item, item_rows::Find(call, request.item()));
  if (IsClosed(item) || (!item.has_claim() && !request.force())) {
    ABSL_RETURN_IF_ERROR(item_rows::AddDependencies(call, item));
    ABSL_RETURN_IF_ERROR(CheckStartable(item));
  }
  ABSL_ASSIGN_OR_RETURN(*item.mutable_claim(),
                        AcquireClaim(call, item.project_id(), item.ref(), request.terms()));
  if (item.status() == "idea") {
    ABSL_RETURN_IF_ERROR(ChangeStatus(call, item, "implementing"));
    ABSL_RETURN_IF_ERROR(item_rows::Save(call, item));
  }
  return item.claim();
}

absl::StatusOr<api::ClaimPage> ReleaseWork(Call& call, const api::ReleaseWorkRequest& request) {
  std::vector<api::Claim> claims;
  if (request.item().empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string session_id, CallingSessionId(call));
    ABSL_ASSIGN_OR_RETURN(claims, ClaimsOfSession(call, call.caller().account_id, session_id));
    std::erase_if(claims, [](const api::Claim& claim) { return claim.target() == kSteeringSeat; });
    if (claims.size() > 1 && !request.all_mine()) {
      return UsageError(absl::StrCat("You hold ", claims.size(), " items."),
                        absl::StrCat("Add --item ", claims[0].target(), ", or --all-mine."));
    }
  } else {
    if (request.all_mine()) return UsageError("--item and --all-mine conflict.", "Leave one out.");
    ABSL_ASSIGN_OR_RETURN(const api::Item item, item_rows::Find(call, request.item()));
    if (item.has_claim()) {
      ABSL_RETURN_IF_ERROR(CheckAuthorityOver(call, item.claim()));
      claims.push_back(item.claim());
    }
  }
  api::ClaimPage released;
  for (api::Claim& claim : claims) {
    ABSL_RETURN_IF_ERROR(ReleaseClaim(call, claim, "released", request.reason()));
    *released.add_claims() = std::move(claim);
  }
  return released;
}

}  // namespace yoke
