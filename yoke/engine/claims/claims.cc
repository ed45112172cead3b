#include "yoke/engine/claims/claims.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/events/events.h"
#include "yoke/engine/events/paging.h"
#include "yoke/engine/projects/projects.h"
#include "yoke/engine/sessions/liveness.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke {
namespace {

constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE claims (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL,
    target TEXT NOT NULL,
    account_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    reason TEXT NOT NULL,
    acquired_at INTEGER NOT NULL,
    released_at INTEGER,
    release_reason TEXT);
  CREATE UNIQUE INDEX one_live_claim ON claims (project_id, target) WHERE released_at IS NULL;
  CREATE INDEX claims_by_holder ON claims (session_id, account_id) WHERE released_at IS NULL;
  CREATE INDEX claims_by_age ON claims (project_id, acquired_at))"}};

absl::StatusOr<std::vector<api::Claim>> Select(Call& call, std::string_view where, SqlArgs args) {
  std::vector<api::Claim> claims;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      absl::StrCat("SELECT c.id, c.project_id, target, c.account_id, session_id, reason, "
                   "acquired_at, released_at, release_reason, (SELECT name FROM accounts a WHERE "
                   "a.account_id = c.account_id), (SELECT detail FROM sessions s WHERE s.id = "
                   "c.session_id AND s.account_id = c.account_id) FROM claims c WHERE ",
                   where),
      args, [&](const SqlRow& row) {
        api::Claim& claim = claims.emplace_back();
        claim.set_id(row.Text(0));
        claim.set_project_id(row.Text(1));
        claim.set_target(row.Text(2));
        claim.set_account_id(row.Text(3));
        claim.set_session_id(row.Text(4));
        claim.set_reason(row.Text(5));
        *claim.mutable_acquired_at() = ToTimestamp(row.Time(6));
        claim.set_account(row.Text(9));
        if (!row.IsNull(7)) {
          *claim.mutable_released_at() = ToTimestamp(row.Time(7));
          claim.set_release_reason(row.Text(8));
        } else if (!row.IsNull(10)) {
          const api::Session holder = ParseSession(row.Text(10), call.now());
          claim.set_liveness(holder.liveness());
          claim.set_holder_dead(IsDeadLiveness(holder.liveness()));
          *claim.mutable_holder_active_at() = holder.active_at();
        }
        return absl::OkStatus();
      }));
  return claims;
}

// Sorted here, since an ORDER BY would tempt the planner away from the index of live claims.
absl::StatusOr<std::vector<api::Claim>> SelectLive(Call& call, std::string_view where,
                                                   SqlArgs args) {
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Claim> claims,
                        Select(call, absl::StrCat("released_at IS NULL AND ", where), args));
  std::ranges::sort(claims, {}, [](const api::Claim& claim) {
    return std::pair(FromTimestamp(claim.acquired_at()), std::string_view(claim.target()));
  });
  return claims;
}

bool IsSeat(const api::Claim& claim) { return claim.target() == kSteeringSeat; }

absl::Status AlreadyClaimed(const Call& call, const api::Claim& claim, std::string_view hint) {
  return Refusal(
      "already_claimed",
      absl::StrCat(IsSeat(claim) ? "The steering seat" : claim.target(), " is held by ",
                   DescribeActor(claim.account(), claim.session_id()), ", since ",
                   FormatRelative(FromTimestamp(claim.acquired_at()), call.now()), ".",
                   claim.liveness().empty() ? "" : " That session is " + claim.liveness() + "."),
      hint, absl::StatusCode::kAlreadyExists);
}

std::string WhatToDoAbout(const api::Claim& claim) {
  if (claim.holder_dead() || claim.session_id().empty()) {
    return absl::StrCat(
        "To take it over: yoke claims ",
        IsSeat(claim) ? "steering acquire" : "work acquire --item " + claim.target(),
        " --take-over --reason TEXT");
  }
  return IsSeat(claim) ? "Write to the holder: yoke say --steering TEXT"
                       : absl::StrCat(
                             "Pick other work with yoke do, or write to the holder: yoke "
                             "say --item ",
                             claim.target(), " TEXT");
}

// Writes the event, and brings the holding session's own list of claims up to date.
absl::Status Announce(Call& call, const api::Claim& claim, std::string_view what,
                      std::string_view summary, Severity severity = Severity::kStatus) {
  ABSL_RETURN_IF_ERROR(
      AppendEvent(call, {.name = absl::StrCat(IsSeat(claim) ? "Steering" : "Work", what),
                         .severity = severity,
                         .summary = summary,
                         .project_id = claim.project_id(),
                         .session_id = claim.session_id(),
                         .item = IsSeat(claim) ? std::string_view() : claim.target(),
                         .account_id = claim.account_id()}));
  ABSL_ASSIGN_OR_RETURN(std::optional<api::Session> holder,
                        LoadSession(call, claim.account_id(), claim.session_id()));
  if (!holder) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Claim> held,
                        ClaimsOfSession(call, claim.account_id(), claim.session_id()));
  holder->clear_claims();
  for (const api::Claim& each : held) holder->add_claims(each.target());
  call.Notify(SessionsTopic(holder->machine_id()));
  return SaveSession(call, *holder);
}

absl::StatusOr<api::Claim> Insert(Call& call, std::string_view project_id, std::string_view target,
                                  std::string_view account_id, std::string_view session_id,
                                  std::string_view reason) {
  const std::string id = NewUuid();
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL) ON CONFLICT DO NOTHING",
      {id, project_id, target, account_id, session_id, Ellipsize(OneLine(reason), 500),
       call.now()}));
  ABSL_ASSIGN_OR_RETURN(std::optional<api::Claim> claim, LiveClaim(call, project_id, target));
  if (!claim) return absl::InternalError("A claim that was just made is missing.");
  if (claim->id() != id) return AlreadyClaimed(call, *claim, WhatToDoAbout(*claim));
  ABSL_RETURN_IF_ERROR(Announce(call, *claim, "Claimed", claim->reason()));
  for (const ClaimObserver& observer : Registered<ClaimObserver>::All()) {
    ABSL_RETURN_IF_ERROR(observer.acquired(call, *claim));
  }
  return *std::move(claim);
}

absl::Status TakeOver(Call& call, api::Claim& claim, std::string_view reason) {
  if (OneLine(reason).empty()) {
    return Refusal("takeover_reason_required", "A takeover goes on record with its reason.",
                   "Add --reason TEXT.", absl::StatusCode::kInvalidArgument);
  }
  if (!claim.holder_dead()) {
    const absl::Status authority = CheckAuthorityOver(call, claim);
    if (RefusalCode(authority) == "already_claimed") {
      return AlreadyClaimed(call, claim,
                            "Only the steering seat, an administrator or the holder's own operator "
                            "can take a claim from a live holder. Ask one of them.");
    }
    ABSL_RETURN_IF_ERROR(authority);
  }
  return ReleaseClaim(call, claim, "taken_over", reason);
}

absl::StatusOr<api::Claim> AcquireSeat(Call& call, const api::AcquireSeatRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
  return AcquireClaim(call, project.id(), kSteeringSeat, request.terms());
}

absl::StatusOr<api::ClaimPage> ReleaseSeat(Call& call, const api::ReleaseSeatRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
  ABSL_ASSIGN_OR_RETURN(std::optional<api::Claim> seat,
                        LiveClaim(call, project.id(), kSteeringSeat));
  api::ClaimPage released;
  if (!seat) return released;
  ABSL_RETURN_IF_ERROR(CheckAuthorityOver(call, *seat));
  ABSL_RETURN_IF_ERROR(ReleaseClaim(call, *seat, "released", request.reason()));
  *released.add_claims() = *std::move(seat);
  return released;
}

absl::StatusOr<api::ClaimPage> ListSeats(Call& call, const api::ListClaimsRequest& request) {
  return ListClaims(call, request, /*seats=*/true);
}

const Registered<Domain> kDomain({
    .name = "claims",
    .migrations = kMigrations,
    .functions =
        {
            {"claims.steering.acquire", {Access::kAccount, Effect::kWrites}, &AcquireSeat},
            {"claims.steering.release", {Access::kAccount, Effect::kWrites}, &ReleaseSeat},
            {"claims.steering.list", {Access::kAccount, Effect::kReads}, &ListSeats},
        },
});

}  // namespace

absl::StatusOr<std::optional<api::Claim>> LiveClaim(Call& call, std::string_view project_id,
                                                    std::string_view target) {
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Claim> claims,
                        SelectLive(call, "c.project_id = ? AND target = ?", {project_id, target}));
  if (claims.empty()) return std::nullopt;
  return std::move(claims[0]);
}

absl::StatusOr<std::vector<api::Claim>> ClaimsOfProject(Call& call, std::string_view project_id) {
  return SelectLive(call, "c.project_id = ? AND target > ''", {project_id});
}

absl::StatusOr<std::vector<api::Claim>> ClaimsOfSession(Call& call, std::string_view account_id,
                                                        std::string_view session_id) {
  return SelectLive(call, "session_id = ? AND c.account_id = ?", {session_id, account_id});
}

absl::StatusOr<api::Claim> AcquireClaim(Call& call, std::string_view project_id,
                                        std::string_view target, const api::ClaimTerms& terms) {
  const std::string& account = call.caller().account_id;
  ABSL_ASSIGN_OR_RETURN(const std::string session_id, EnlistCaller(call, project_id));
  ABSL_ASSIGN_OR_RETURN(std::optional<api::Claim> held, LiveClaim(call, project_id, target));
  if (held) {
    const bool own = held->account_id() == account && held->session_id() == session_id;
    // Nothing tells two of a person's scripts apart, so only the first of them is told yes.
    if (own && !session_id.empty()) return *std::move(held);
    if (!terms.take_over()) {
      return AlreadyClaimed(call, *held,
                            own ? "That is you. To act as a separate worker, add --session-id ID."
                                : WhatToDoAbout(*held));
    }
    ABSL_RETURN_IF_ERROR(TakeOver(call, *held, terms.reason()));
  }
  return Insert(call, project_id, target, account, session_id, terms.reason());
}

absl::Status ReleaseClaim(Call& call, api::Claim& claim, std::string_view how,
                          std::string_view reason) {
  ABSL_RETURN_IF_ERROR(
      call.db().Exec("UPDATE claims SET released_at = ?, release_reason = ? WHERE id = ?",
                     {call.now(), how, claim.id()}));
  *claim.mutable_released_at() = ToTimestamp(call.now());
  claim.set_release_reason(how);
  std::string summary(how);
  ABSL_ASSIGN_OR_RETURN(const bool own, CallerHolds(call, claim));
  if (!own && !call.caller().account_id.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string caller, DescribeCaller(call));
    absl::StrAppend(&summary, " by ", caller);
  }
  if (!reason.empty()) absl::StrAppend(&summary, ": ", reason);
  if (how == "taken_over") return Announce(call, claim, "TakenOver", summary, Severity::kWarn);
  return Announce(call, claim, "Released", summary);
}

absl::Status MoveClaims(Call& call, const api::Session& from, const api::Session& successor,
                        std::string_view reason) {
  if (from.id() == successor.id() && from.account_id() == successor.account_id()) {
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Claim> claims,
                        ClaimsOfSession(call, from.account_id(), from.id()));
  for (api::Claim& claim : claims) {
    ABSL_RETURN_IF_ERROR(ReleaseClaim(call, claim, "handed_off", reason));
    ABSL_RETURN_IF_ERROR(Insert(call, claim.project_id(), claim.target(), successor.account_id(),
                                successor.id(), absl::StrCat("from ", from.id(), ": ", reason))
                             .status());
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> CallerHolds(Call& call, const api::Claim& claim) {
  ABSL_ASSIGN_OR_RETURN(const std::string session_id, CallingSessionId(call));
  return claim.account_id() == call.caller().account_id && claim.session_id() == session_id;
}

absl::StatusOr<bool> CallerSteers(Call& call, std::string_view project_id) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<api::Claim> seat,
                        LiveClaim(call, project_id, kSteeringSeat));
  if (!seat) return false;
  return CallerHolds(call, *seat);
}

absl::Status CheckAuthorityOver(Call& call, const api::Claim& claim) {
  const Caller& caller = call.caller();
  if (caller.session_id.empty() &&
      (caller.administrator || caller.account_id == claim.account_id())) {
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(const bool holds, CallerHolds(call, claim));
  ABSL_ASSIGN_OR_RETURN(const bool steers, CallerSteers(call, claim.project_id()));
  return holds || steers ? absl::OkStatus() : AlreadyClaimed(call, claim, WhatToDoAbout(claim));
}

absl::StatusOr<api::ClaimPage> ListClaims(Call& call, const api::ListClaimsRequest& request,
                                          bool seats) {
  ABSL_ASSIGN_OR_RETURN(const PageStart start, StartPage(request.limit(), request.cursor()));
  ABSL_ASSIGN_OR_RETURN(const std::string session_id, CallingSessionId(call));
  std::string where = absl::StrCat(
      "c.project_id IN (SELECT project_id FROM project_members WHERE account_id = ?) AND target ",
      seats ? "=" : "<>", " 'steering' AND (acquired_at + 0, c.id) < (?, ?)",
      request.all() ? "" : " AND released_at IS NULL AND target > ''");
  std::vector<SqlValue> args = {call.caller().account_id, start.rank, start.key};
  api::Project project;
  if (!request.project().empty()) {
    ABSL_ASSIGN_OR_RETURN(project, ResolveProject(call, request.project()));
    where += " AND c.project_id = ?";
    args.emplace_back(project.id());
  }
  if (!request.item().empty()) {
    where += " AND target = ?";
    args.emplace_back(request.item());
  }
  if (request.mine()) {
    where += " AND c.account_id = ? AND session_id = ?";
    args.insert(args.end(), {call.caller().account_id, session_id});
  }
  args.emplace_back(start.size + 1);
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Claim> claims,
      Select(call, where + " ORDER BY acquired_at DESC, c.id DESC LIMIT ?", args));
  api::ClaimPage page;
  if (std::ssize(claims) > start.size) {
    claims.pop_back();
    page.set_next_cursor(PageCursor(absl::ToUnixMillis(FromTimestamp(claims.back().acquired_at())),
                                    claims.back().id()));
  }
  for (api::Claim& claim : claims) *page.add_claims() = std::move(claim);
  return page;
}

}  // namespace yoke
