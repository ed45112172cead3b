// The domain's tables, and the functions that only read them.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/refusal.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/events/paging.h"
#include "yoke/engine/items/functions.h"
#include "yoke/engine/items/items.h"
#include "yoke/engine/items/rows.h"
#include "yoke/engine/projects/projects.h"

namespace yoke {
namespace {

constexpr size_t kMaxSearchWords = 20;

constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE items (
    ref TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'idea',
    priority INTEGER NOT NULL,
    blocked INTEGER NOT NULL DEFAULT 0,
    blocked_reason TEXT NOT NULL DEFAULT '',
    frozen INTEGER NOT NULL DEFAULT 0,
    branch TEXT NOT NULL DEFAULT '',
    branch_commit TEXT NOT NULL DEFAULT '',
    merged INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    lane TEXT NOT NULL DEFAULT 'open',
    unmet INTEGER NOT NULL DEFAULT 0,
    chain INTEGER NOT NULL DEFAULT 0,
    unblocks INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL DEFAULT '',
    UNIQUE (project_id, number));
  CREATE INDEX items_by_rank
    ON items (project_id, lane, priority, chain DESC, unblocks DESC, status DESC, number);
  CREATE TABLE item_dependencies (
    item TEXT NOT NULL,
    prerequisite TEXT NOT NULL,
    account_id TEXT NOT NULL,
    PRIMARY KEY (item, prerequisite));
  CREATE INDEX item_dependants ON item_dependencies (prerequisite, item);
  CREATE TABLE item_progress (
    n SERIAL_KEY,
    item TEXT NOT NULL,
    account_id TEXT NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    entry TEXT NOT NULL);
  CREATE INDEX item_progress_by_item ON item_progress (item, n))"}};

// "implementing" sorts after "idea", so begun work comes before new.
constexpr std::string_view kByRank =
    " ORDER BY priority, chain DESC, unblocks DESC, status DESC, number LIMIT ? OFFSET ?";
constexpr std::string_view kClaimedRefs =
    "(SELECT target FROM claims WHERE project_id = ? AND target > '' AND released_at IS NULL)";

using ClaimsByItem = std::map<std::string, api::Claim>;

absl::StatusOr<ClaimsByItem> LoadClaims(Call& call, std::string_view project_id) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Claim> claims, ClaimsOfProject(call, project_id));
  ClaimsByItem by_item;
  for (const api::Claim& claim : claims) by_item.emplace(claim.target(), claim);
  return by_item;
}

void MoveInto(std::vector<api::Item> items, const ClaimsByItem& claims,
              google::protobuf::RepeatedPtrField<api::Item>& list) {
  for (api::Item& item : items) {
    if (const auto it = claims.find(item.ref()); it != claims.end())
      *item.mutable_claim() = it->second;
    list.Add(std::move(item));
  }
}

absl::StatusOr<api::ItemPage> FindItems(Call& call, const api::ItemFilter& filter, bool closed_too,
                                        const std::vector<std::string>& patterns) {
  ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, filter.project()));
  ABSL_ASSIGN_OR_RETURN(const PageStart start, StartPage(filter.limit(), filter.cursor()));
  std::string where = "project_id = ? AND number < ?";
  std::vector<SqlValue> args = {project.id(), start.rank};
  if (!filter.status().empty()) {
    where += " AND status = ?";
    args.emplace_back(filter.status());
  } else if (!closed_too) {
    where += " AND status NOT IN ('done', 'cancelled')";
  }
  if (!filter.priority().empty()) {
    where += " AND priority = ?";
    args.emplace_back(item_rows::PriorityRank(filter.priority()));
  }
  if (filter.blocked()) where += " AND blocked = 1";
  if (filter.frozen()) where += " AND frozen = 1";
  for (const std::string& pattern : patterns) {
    // Both sides are in lower case, where the two stores' LIKE agree.
    where += " AND LOWER(ref || ' ' || title || ' ' || body) LIKE ? ESCAPE '!'";
    args.emplace_back(pattern);
  }
  args.emplace_back(start.size + 1);
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Item> items,
                        item_rows::Select(call, where + " ORDER BY number DESC LIMIT ?", args));
  api::ItemPage page;
  if (std::ssize(items) > start.size) {
    items.pop_back();
    page.set_next_cursor(items.back().ref().substr(project.prefix().size() + 1) + ".");
  }
  ABSL_ASSIGN_OR_RETURN(const ClaimsByItem claims, LoadClaims(call, project.id()));
  MoveInto(std::move(items), claims, *page.mutable_items());
  return page;
}

absl::StatusOr<api::ItemPage> ListItems(Call& call, const api::ListItemsRequest& request) {
  return FindItems(call, request.filter(), request.all(), {});
}

absl::StatusOr<api::ItemPage> SearchItems(Call& call, const api::SearchItemsRequest& request) {
  std::vector<std::string> patterns;
  for (const std::string& words : request.words()) {
    for (const std::string_view word :
         absl::StrSplit(words, absl::ByAsciiWhitespace(), absl::SkipEmpty())) {
      patterns.push_back(
          absl::StrCat("%",
                       absl::StrReplaceAll(absl::AsciiStrToLower(word.substr(0, 500)),
                                           {{"!", "!!"}, {"%", "!%"}, {"_", "!_"}}),
                       "%"));
    }
  }
  if (patterns.empty() || patterns.size() > kMaxSearchWords) {
    return UsageError("A search takes from 1 to 20 words.", "Give the most telling ones.");
  }
  return FindItems(call, request.filter(), /*closed_too=*/true, patterns);
}

absl::StatusOr<api::Item> GetItem(Call& call, const api::GetItemRequest& request) {
  return ResolveItem(call, request.item());
}

absl::StatusOr<api::ClaimPage> ListWork(Call& call, const api::ListClaimsRequest& request) {
  api::ListClaimsRequest resolved = request;
  if (!request.item().empty()) {
    ABSL_ASSIGN_OR_RETURN(const api::Item item, item_rows::Find(call, request.item()));
    resolved.set_item(item.ref());
    resolved.set_project(item.project_id());
  }
  return ListClaims(call, resolved, /*seats=*/false);
}

absl::StatusOr<api::Merges> PendingMerges(Call& call, const api::PendingMergesRequest& request) {
  api::Merges pending;
  std::vector<api::Item> items;
  if (request.item().empty()) {
    ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
    pending.set_project_id(project.id());
    ABSL_ASSIGN_OR_RETURN(
        items, item_rows::Select(call,
                                 "project_id = ? AND lane = 'unmerged' AND unblocks >= ? ORDER BY "
                                 "unblocks DESC, updated_at DESC LIMIT 200",
                                 {project.id(), request.needed_only() ? 1 : 0}));
  } else {
    ABSL_ASSIGN_OR_RETURN(const api::Item item, item_rows::Find(call, request.item()));
    pending.set_project_id(item.project_id());
    ABSL_ASSIGN_OR_RETURN(
        items, item_rows::Select(call,
                                 "lane = 'unmerged' AND ref IN (SELECT prerequisite FROM "
                                 "item_dependencies WHERE item = ?1 UNION SELECT ?1)",
                                 {item.ref()}));
  }
  for (const api::Item& item : items) {
    api::Merge& merge = *pending.add_merges();
    merge.set_item(item.ref());
    merge.set_branch(item.branch());
    merge.set_commit(item.branch_commit());
  }
  return pending;
}

constexpr int kIdempotent = FunctionRules::kIdempotent;

const Registered<Domain> kDomain({
    .name = "items",
    .migrations = kMigrations,
    .functions =
        {
            {"items.create", {Access::kAccount, Effect::kWrites}, &CreateItem},
            {"items.get", {Access::kAccount, Effect::kReads}, &GetItem},
            {"items.list", {Access::kAccount, Effect::kReads}, &ListItems},
            {"items.search", {Access::kAccount, Effect::kReads}, &SearchItems},
            {"items.update", {Access::kAccount, Effect::kWrites}, &UpdateItem},
            {"items.progress.append", {Access::kAccount, Effect::kWrites}, &AppendProgress},
            {"items.merges.pending", {Access::kAccount, Effect::kReads}, &PendingMerges},
            {"items.merges.record",
             {Access::kAccount, Effect::kWrites, kIdempotent},
             &RecordMergeFacts},
            {"frontier.list", {Access::kAccount, Effect::kReads}, &ListFrontier},
            {"claims.work.acquire", {Access::kAccount, Effect::kWrites}, &AcquireWork},
            {"claims.work.release", {Access::kAccount, Effect::kWrites}, &ReleaseWork},
            {"claims.work.list", {Access::kAccount, Effect::kReads}, &ListWork},
        },
});

}  // namespace

absl::StatusOr<api::Frontier> ListFrontier(Call& call, const api::FrontierRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
  ABSL_ASSIGN_OR_RETURN(const PageStart page, StartPage(request.limit(), "", 20));
  if (request.offset() < 0) return UsageError("--offset is negative.", "Leave it out.");
  const std::string& id = project.id();
  ABSL_ASSIGN_OR_RETURN(const ClaimsByItem claims, LoadClaims(call, id));
  api::Frontier frontier;
  frontier.set_project(project.prefix());
  frontier.set_project_id(id);

  const auto count = [&](std::string_view where, SqlArgs args) {
    return call.db().QueryInt(absl::StrCat("SELECT COUNT(*) FROM items WHERE ", where), args);
  };
  const auto fill = [&](api::Lane& lane, int64_t total, std::string_view where,
                        std::vector<SqlValue> args) -> absl::Status {
    lane.set_total(static_cast<int32_t>(total));
    if (total <= request.offset()) return absl::OkStatus();
    args.insert(args.end(), {page.size, request.offset()});
    ABSL_ASSIGN_OR_RETURN(std::vector<api::Item> items,
                          item_rows::Select(call, absl::StrCat(where, kByRank), args));
    MoveInto(std::move(items), claims, *lane.mutable_items());
    return absl::OkStatus();
  };

  constexpr std::string_view kInLane = "project_id = ? AND lane = ?";
  const std::string is_claimed = absl::StrCat("lane = 'open' AND ref IN ", kClaimedRefs);
  ABSL_ASSIGN_OR_RETURN(const int64_t open, count(kInLane, {id, "open"}));
  ABSL_ASSIGN_OR_RETURN(const int64_t claimed, count(is_claimed, {id}));
  ABSL_RETURN_IF_ERROR(fill(*frontier.mutable_claimed(), claimed, is_claimed, {id}));
  ABSL_RETURN_IF_ERROR(fill(*frontier.mutable_runnable(), open - claimed,
                            absl::StrCat(kInLane, " AND ref NOT IN ", kClaimedRefs),
                            {id, "open", id}));
  for (const auto& [name, lane] : {std::pair("reviewing", frontier.mutable_reviewing()),
                                   {"waiting", frontier.mutable_waiting()},
                                   {"blocked", frontier.mutable_blocked()},
                                   {"frozen", frontier.mutable_frozen()},
                                   {"unmerged", frontier.mutable_unmerged()}}) {
    ABSL_ASSIGN_OR_RETURN(const int64_t total, count(kInLane, {id, name}));
    ABSL_RETURN_IF_ERROR(fill(*lane, total, kInLane, {id, name}));
  }
  for (api::Item& item : *frontier.mutable_waiting()->mutable_items()) {
    ABSL_RETURN_IF_ERROR(item_rows::AddDependencies(call, item));
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t done, count(kInLane, {id, "done"}));
  ABSL_ASSIGN_OR_RETURN(const int64_t cancelled, count(kInLane, {id, "cancelled"}));
  frontier.set_done(static_cast<int32_t>(done) + frontier.unmerged().total());
  frontier.set_cancelled(static_cast<int32_t>(cancelled));
  if (request.with_finished()) {
    frontier.mutable_finished()->set_total(static_cast<int32_t>(done));
    ABSL_ASSIGN_OR_RETURN(
        std::vector<api::Item> items,
        item_rows::Select(
            call, "project_id = ? AND lane || '' = 'done' ORDER BY number DESC LIMIT ? OFFSET ?",
            {id, page.size, request.offset()}));
    MoveInto(std::move(items), claims, *frontier.mutable_finished()->mutable_items());
  }
  return frontier;
}

}  // namespace yoke
