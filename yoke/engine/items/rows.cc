#include "yoke/engine/items/rows.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke::item_rows {
namespace {

constexpr std::string_view kPriorities[] = {"high", "medium", "low"};
constexpr int kMaxDependencies = 200;
// Longer chains rank alike, which bounds how far one change spreads.
constexpr int64_t kMaxChain = 20;

// The frontier reads `lane`, `unmet`, `chain` and `unblocks` from an index; they are kept here.
constexpr std::string_view kSetLane = R"(UPDATE items SET lane = CASE
    WHEN status = 'done' AND branch <> '' AND merged = 0 THEN 'unmerged'
    WHEN status IN ('done', 'cancelled') THEN status
    WHEN frozen = 1 THEN 'frozen'
    WHEN blocked = 1 THEN 'blocked'
    WHEN status = 'reviewing' THEN status
    WHEN unmet > 0 THEN 'waiting'
    ELSE 'open' END WHERE )";
constexpr std::string_view kSetUnmet = R"(UPDATE items SET unmet = (
    SELECT COUNT(*) FROM item_dependencies d JOIN items p ON p.ref = d.prerequisite
    WHERE d.item = items.ref AND p.lane <> 'done') WHERE )";

absl::Status SetLanes(Call& call, std::string_view where, std::string_view ref) {
  ABSL_RETURN_IF_ERROR(call.db().Exec(absl::StrCat(kSetUnmet, where), {ref}));
  return call.db().Exec(absl::StrCat(kSetLane, where), {ref});
}

absl::Status QueuePrerequisites(Call& call, std::string_view ref, std::deque<std::string>& queue) {
  return call.db().ForEach("SELECT prerequisite FROM item_dependencies WHERE item = ?", {ref},
                           [&](const SqlRow& row) {
                             queue.push_back(row.Text(0));
                             return absl::OkStatus();
                           });
}

// Recounts what waits for these items, and for their prerequisites as far as that changes.
absl::Status Rerank(Call& call, std::deque<std::string> queue) {
  for (; !queue.empty(); queue.pop_front()) {
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<SqlRow> waiting,
        call.db().Query("SELECT COUNT(*), MAX(i.chain + 1) FROM item_dependencies d JOIN items i "
                        "ON i.ref = d.item WHERE d.prerequisite = ? AND i.status NOT IN ('done', "
                        "'cancelled')",
                        {queue.front()}));
    ABSL_ASSIGN_OR_RETURN(
        const int64_t changed,
        call.db().Change(
            "UPDATE items SET unblocks = ?1, chain = ?2 WHERE ref = ?3 AND (unblocks "
            "<> ?1 OR chain <> ?2)",
            {waiting[0].Int(0), std::min(waiting[0].Int(1), kMaxChain), queue.front()}));
    if (changed > 0) ABSL_RETURN_IF_ERROR(QueuePrerequisites(call, queue.front(), queue));
  }
  return absl::OkStatus();
}

// The cycle that "item needs prerequisite" would close, from `item` to `item`; empty if none.
absl::StatusOr<std::vector<std::string>> FindCycle(Call& call, const std::string& item,
                                                   const std::string& prerequisite) {
  std::map<std::string, std::string> needs = {{item, ""}};  // Of all that waits for `item`.
  for (std::deque<std::string> queue = {item}; !queue.empty() && !needs.contains(prerequisite);
       queue.pop_front()) {
    ABSL_RETURN_IF_ERROR(
        call.db().ForEach("SELECT item FROM item_dependencies WHERE prerequisite = ?",
                          {queue.front()}, [&](const SqlRow& row) {
                            if (needs.emplace(row.Text(0), queue.front()).second)
                              queue.push_back(row.Text(0));
                            return absl::OkStatus();
                          }));
  }
  std::vector<std::string> cycle;
  if (!needs.contains(prerequisite)) return cycle;
  cycle.push_back(item);
  for (std::string at = prerequisite; !at.empty(); at = needs[at]) cycle.push_back(at);
  return cycle;
}

std::string WhatIsMissing(const api::Item& item) {
  if (item.status() == "cancelled") return item.ref() + " was cancelled; drop the dependency";
  if (item.status() != "done")
    return absl::StrCat(item.ref(), " is not done (", item.status(), ")");
  if (item.branch().empty() || item.merged()) return "";
  return absl::StrCat(item.ref(), " is done, but its branch ", item.branch(), " is not merged");
}

}  // namespace

int PriorityRank(std::string_view priority) {
  if (priority.empty()) return 1;
  return static_cast<int>(std::ranges::find(kPriorities, priority) - std::begin(kPriorities));
}

absl::StatusOr<std::vector<api::Item>> Select(Call& call, std::string_view where, SqlArgs args) {
  std::vector<api::Item> items;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      absl::StrCat("SELECT ref, project_id, title, status, priority, blocked, blocked_reason, "
                   "frozen, branch, branch_commit, merged, created_at, updated_at, unmet, unblocks "
                   "FROM items WHERE ",
                   where),
      args, [&](const SqlRow& row) {
        api::Item& item = items.emplace_back();
        item.set_ref(row.Text(0));
        item.set_project_id(row.Text(1));
        item.set_title(row.Text(2));
        item.set_status(row.Text(3));
        item.set_priority(kPriorities[std::clamp<int64_t>(row.Int(4), 0, 2)]);
        item.set_blocked(row.Bool(5));
        item.set_blocked_reason(row.Text(6));
        item.set_frozen(row.Bool(7));
        item.set_branch(row.Text(8));
        item.set_branch_commit(row.Text(9));
        item.set_merged(row.Bool(10));
        *item.mutable_created_at() = ToTimestamp(row.Time(11));
        *item.mutable_updated_at() = ToTimestamp(row.Time(12));
        item.set_unmet_dependencies(static_cast<int32_t>(row.Int(13)));
        item.set_unblocks(static_cast<int32_t>(row.Int(14)));
        return absl::OkStatus();
      }));
  return items;
}

absl::StatusOr<api::Item> Find(Call& call, std::string_view ref) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Item> found,
      Select(
          call,
          "ref = ? AND project_id IN (SELECT project_id FROM project_members WHERE account_id = ?)",
          {absl::AsciiStrToUpper(absl::StripAsciiWhitespace(ref)), call.caller().account_id}));
  if (found.empty()) {
    return Refusal(
        "item_ref_unresolved",
        absl::StrCat("Your projects have no item \"", Ellipsize(OneLine(ref), 60), "\"."),
        "Write it as PREFIX-N, from: yoke items list --all", absl::StatusCode::kNotFound);
  }
  api::Item& item = found[0];
  ABSL_ASSIGN_OR_RETURN(std::optional<api::Claim> claim,
                        LiveClaim(call, item.project_id(), item.ref()));
  if (claim) *item.mutable_claim() = *std::move(claim);
  return std::move(item);
}

absl::Status AddDependencies(Call& call, api::Item& item) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<api::Item> prerequisites,
      Select(call,
             "ref IN (SELECT prerequisite FROM item_dependencies WHERE item = ?) ORDER BY number",
             {item.ref()}));
  for (const api::Item& prerequisite : prerequisites) {
    api::Dependency& dependency = *item.add_dependencies();
    dependency.set_ref(prerequisite.ref());
    dependency.set_title(prerequisite.title());
    dependency.set_status(prerequisite.status());
    dependency.set_missing(WhatIsMissing(prerequisite));
    dependency.set_met(dependency.missing().empty());
  }
  return absl::OkStatus();
}

absl::Status Save(Call& call, const api::Item& item) {
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "UPDATE items SET title = ?, status = ?, priority = ?, blocked = ?, blocked_reason = ?, "
      "frozen = ?, branch = ?, branch_commit = ?, merged = ?, updated_at = ? WHERE ref = ?",
      {item.title(), item.status(), PriorityRank(item.priority()), item.blocked(),
       item.blocked_reason(), item.frozen(), item.branch(), item.branch_commit(), item.merged(),
       call.now(), item.ref()}));
  ABSL_RETURN_IF_ERROR(SetLanes(call, "ref = ?", item.ref()));
  ABSL_RETURN_IF_ERROR(SetLanes(
      call, "ref IN (SELECT item FROM item_dependencies WHERE prerequisite = ?)", item.ref()));
  std::deque<std::string> prerequisites;
  ABSL_RETURN_IF_ERROR(QueuePrerequisites(call, item.ref(), prerequisites));
  ABSL_RETURN_IF_ERROR(Rerank(call, std::move(prerequisites)));
  if (!item.has_claim()) return absl::OkStatus();
  return NotifySession(call, item.claim().account_id(), item.claim().session_id());
}

absl::StatusOr<bool> Link(Call& call, const api::Item& item, const api::Item& prerequisite) {
  if (item.project_id() != prerequisite.project_id()) {
    return Refusal(
        "dependency_crosses_projects",
        absl::StrCat(prerequisite.ref(), " is in another project than ", item.ref(), "."),
        absl::StrCat("Block it instead: yoke items update ", item.ref(), " --block REASON"));
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> cycle,
                        FindCycle(call, item.ref(), prerequisite.ref()));
  if (!cycle.empty()) {
    return Refusal("dependency_cycle",
                   absl::StrCat("That would make a cycle: ",
                                Ellipsize(absl::StrJoin(cycle, " needs "), 500), "."),
                   "Remove one of them first: yoke items update ITEM --drop-dependency OTHER");
  }
  ABSL_ASSIGN_OR_RETURN(
      const int64_t added,
      call.db().Change("INSERT INTO item_dependencies VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                       {item.ref(), prerequisite.ref(), call.caller().account_id}));
  ABSL_ASSIGN_OR_RETURN(
      const int64_t count,
      call.db().QueryInt("SELECT COUNT(*) FROM item_dependencies WHERE item = ?", {item.ref()}));
  if (count <= kMaxDependencies) return added > 0;
  return Refusal("too_many_dependencies",
                 absl::StrCat("An item can have ", kMaxDependencies, " dependencies."),
                 "Gather some under an item of their own.");
}

absl::StatusOr<bool> Unlink(Call& call, const api::Item& item, const api::Item& prerequisite) {
  ABSL_ASSIGN_OR_RETURN(
      const int64_t removed,
      call.db().Change("DELETE FROM item_dependencies WHERE item = ? AND prerequisite = ?",
                       {item.ref(), prerequisite.ref()}));
  ABSL_RETURN_IF_ERROR(Rerank(call, {prerequisite.ref()}));
  return removed > 0;
}

absl::Status Record(Call& call, const api::Item& item, std::string_view event,
                    std::string_view summary) {
  return AppendCallerEvent(
      call,
      {.name = event, .summary = summary, .project_id = item.project_id(), .item = item.ref()});
}

}  // namespace yoke::item_rows
