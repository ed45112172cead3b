// The functions that look across sessions, claims, items, launches and messages.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/steering/steering.pb.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/events/events.h"
#include "yoke/engine/items/items.h"
#include "yoke/engine/launches/jobs.h"
#include "yoke/engine/messages/messages.h"
#include "yoke/engine/projects/projects.h"
#include "yoke/engine/sessions/sessions.h"
#include "yoke/engine/sessions/surface.h"
#include "yoke/engine/steering/alarms.h"

namespace yoke {
namespace {

absl::StatusOr<api::SteeringReport> GetReport(Call& call,
                                              const api::SteeringReportRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
  api::SteeringReport report;
  *report.mutable_at() = ToTimestamp(call.now());
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Launch> launches, OpenLaunches(call, project.id()));
  for (const api::Launch& launch : launches) {
    api::OpenLaunch& open = *report.add_launches();
    open.set_id(launch.id());
    open.set_item(launch.item());
    open.set_state(launch.state());
    open.set_session_id(launch.session_id());
    open.set_machine_name(launch.machine_name());
    open.set_model(launch.selection().model());
    *open.mutable_since() =
        launch.runs().empty() ? launch.created_at() : launch.runs().rbegin()->created_at();
  }
  const auto launched = [&](const std::string& ref) {
    return std::ranges::count(launches, ref, &api::Launch::item) > 0;
  };

  api::FrontierRequest which;
  which.set_project(project.id());
  which.set_limit(request.full() ? 1000 : std::min(20 + report.launches_size(), 1000));
  ABSL_ASSIGN_OR_RETURN(*report.mutable_frontier(), ListFrontier(call, which));
  for (const api::Item& item : report.frontier().runnable().items()) {
    if (!launched(item.ref())) *report.add_available_work() = item;
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Claim> claims, ClaimsOfProject(call, project.id()));
  for (const api::Claim& claim : claims) {
    const bool waits = claim.liveness() == "parked" || claim.liveness() == "waiting";
    *(claim.target() == kSteeringSeat ? report.mutable_seat()
      : claim.holder_dead()           ? report.add_idle_holders()
      : waits                         ? report.add_waiting_holders()
                                      : report.add_in_flight()) = claim;
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Mail> mail, UndeliveredMail(call, project.id()));
  report.mutable_undelivered_messages()->Assign(mail.begin(), mail.end());
  if (!request.without_machines()) {
    api::ListMachinesRequest machines;
    machines.set_models(true);
    ABSL_RETURN_IF_ERROR(call.Invoke("machines.list", machines, *report.mutable_fleet()));
  }
  RaiseAlarms(report);
  return report;
}

absl::StatusOr<api::NextAction> Advise(Call& call, std::string_view action, std::string_view reason,
                                       std::string_view command, std::string_view item = "") {
  api::NextAction next;
  next.set_action(action);
  next.set_reason(reason);
  next.set_command(command);
  if (!item.empty()) {
    ABSL_ASSIGN_OR_RETURN(*next.mutable_item(), ResolveItem(call, item));
  }
  return next;
}

absl::StatusOr<api::NextAction> AdviseClaiming(Call& call, const std::string& ref,
                                               std::string_view why) {
  return Advise(call, "claim", absl::StrCat(ref, why), "yoke claims work acquire --item " + ref,
                ref);
}

// For somebody with no mail and nothing in hand.
absl::StatusOr<api::NextAction> FindWork(Call& call, std::string_view project) {
  api::SteeringReportRequest request;
  request.set_project(project);
  request.set_without_machines(true);
  ABSL_ASSIGN_OR_RETURN(const api::SteeringReport report, GetReport(call, request));
  if (!report.available_work().empty()) {
    return AdviseClaiming(call, report.available_work(0).ref(), " is first on the frontier.");
  }
  for (const api::Item& item : report.frontier().claimed().items()) {
    if (!item.claim().holder_dead()) continue;
    return Advise(call, "take_over",
                  absl::StrCat("The holder of ", item.ref(), " is ", item.claim().liveness(), "."),
                  absl::StrCat("yoke claims work acquire --item ", item.ref(),
                               " --take-over --reason holder-", item.claim().liveness()),
                  item.ref());
  }
  for (const api::Alarm& alarm : report.alarms()) {
    if (alarm.kind() != "merge_needed" && alarm.kind() != "review_needed") continue;
    return Advise(call, alarm.kind() == "merge_needed" ? "merge" : "review", alarm.text(),
                  alarm.command());
  }
  return Advise(call, "rest", "No item can start now.", "yoke frontier list");
}

absl::StatusOr<api::NextAction> NextAction(Call& call, const api::ProjectRequest& request) {
  const std::string& account = call.caller().account_id;
  ABSL_ASSIGN_OR_RETURN(const std::string session_id, CallingSessionId(call));
  ABSL_ASSIGN_OR_RETURN(const std::optional<api::Session> session,
                        LoadSession(call, account, session_id));
  if (session && session->has_terminated_at()) {
    return Advise(call, "stop", "This session was terminated.", "");
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Mail> mail, UnacknowledgedMail(call));
  if (!mail.empty()) {
    ABSL_ASSIGN_OR_RETURN(api::NextAction next,
                          Advise(call, "read_mail", "Act on your mail, then acknowledge it.",
                                 "yoke messages acknowledge " + mail[0].id()));
    next.mutable_mail()->Assign(mail.begin(), mail.end());
    return next;
  }

  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Claim> claims,
                        ClaimsOfSession(call, account, session_id));
  bool steers = false;
  std::string held_up;
  for (const api::Claim& claim : claims) {
    steers |= claim.target() == kSteeringSeat;
    if (claim.target() == kSteeringSeat) continue;
    ABSL_ASSIGN_OR_RETURN(const api::Item item, ResolveItem(call, claim.target()));
    if (item.status() == "reviewing" || item.blocked() || item.frozen()) {
      held_up = item.ref();
      continue;
    }
    return Advise(call, "continue",
                  absl::StrCat("You hold ", item.ref(), ". Finish it and commit, then close it."),
                  absl::StrCat("yoke items update ", item.ref(), " --status done"), item.ref());
  }
  if (steers)
    return Advise(call, "steer", "You hold the steering seat.", "yoke steering report get");
  if (!held_up.empty() && session) {
    return Advise(call, "wait", absl::StrCat(held_up, " is held up until somebody else acts."),
                  "yoke sessions touch --mode parked --reason " + held_up, held_up);
  }

  // A worker's branch belongs to the item that it was launched for.
  if (session) {
    ABSL_ASSIGN_OR_RETURN(const std::optional<api::Launch> launch,
                          LaunchOfSession(call, account, session_id));
    if (launch && !launch->item().empty()) {
      ABSL_ASSIGN_OR_RETURN(const api::Item item, ResolveItem(call, launch->item()));
      if (CheckStartable(item).ok() && !item.has_claim()) {
        return AdviseClaiming(call, item.ref(), " is what you were launched for.");
      }
      return Advise(call, "stop",
                    absl::StrCat("Nothing is left for you to do on ", item.ref(), "."), "");
    }
  }
  return FindWork(call,
                  request.project().empty() && session ? session->project_id() : request.project());
}

absl::StatusOr<api::Termination> Terminate(Call& call,
                                           const api::TerminateSessionRequest& request) {
  if (OneLine(request.session()).empty() || OneLine(request.reason()).empty()) {
    return UsageError("Terminating needs a session and a reason.", "Give ID --reason TEXT.");
  }
  ABSL_ASSIGN_OR_RETURN(api::Session session, ResolveSession(call, request.session()));
  ABSL_ASSIGN_OR_RETURN(const bool steers, CallerSteers(call, session.project_id()));
  if (!call.caller().session_id.empty() && !steers) {
    return Refusal("termination_authority_required",
                   "Only a person, or the session in its project's steering seat, can terminate a "
                   "session.",
                   "Ask the seat: yoke say --steering TEXT", absl::StatusCode::kPermissionDenied);
  }
  ABSL_RETURN_IF_ERROR(CheckMayControl(call, session));

  api::Termination result;
  if (!session.has_terminated_at()) {
    ABSL_ASSIGN_OR_RETURN(const std::string caller, DescribeCaller(call));
    ABSL_RETURN_IF_ERROR(
        AppendEvent(call, {.name = "SessionTerminated",
                           .severity = Severity::kWarn,
                           .summary = absl::StrCat("by ", caller, ": ", request.reason()),
                           .project_id = session.project_id(),
                           .session_id = session.id(),
                           .account_id = session.account_id()}));
    *session.mutable_terminated_at() = *session.mutable_state_since() =
        *session.mutable_reported_at() = ToTimestamp(call.now());
    session.set_state("ended");
    session.clear_waiting_for();
    session.clear_tool();
    session.clear_mode();
    session.clear_mode_reason();
    session.clear_parked_at();
    session.clear_keepalive_until();
    session.clear_claims();
    ABSL_RETURN_IF_ERROR(SaveSession(call, session));
    call.Notify(SessionsTopic(session.machine_id()));
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Claim> claims,
                        ClaimsOfSession(call, session.account_id(), session.id()));
  for (api::Claim& claim : claims) {
    ABSL_RETURN_IF_ERROR(ReleaseClaim(call, claim, "terminated", request.reason()));
    result.add_released(claim.target());
  }
  ABSL_ASSIGN_OR_RETURN(const int cancelled, WithdrawMail(call, session));
  result.set_cancelled_messages(cancelled);
  if (IsWindowSurface(session.surface())) {
    result.set_note("Its process serves other chats too, so the operator must close this one.");
  } else {
    ABSL_ASSIGN_OR_RETURN(const bool queued,
                          QueueTerminate(call, {.account_id = session.account_id(),
                                                .session_id = session.id(),
                                                .machine_id = session.machine_id(),
                                                .process = {session.pid(), session.start_ticks()},
                                                .reason = request.reason()}));
    result.set_signal_queued(queued);
    result.set_note(queued ? "Its computer's relay stops the process, if it is still the same one."
                           : "No running process is known for it.");
  }
  *result.mutable_session() = VisiblePart(call, std::move(session));
  return result;
}

const Registered<Domain> kDomain({
    .name = "steering",
    .functions =
        {
            {"steering.report.get", {Access::kAccount, Effect::kReads}, &GetReport},
            {"steering.next_action", {Access::kAccount, Effect::kReads}, &NextAction},
            {"sessions.terminate", {Access::kAccount, Effect::kWrites}, &Terminate},
        },
});

}  // namespace
}  // namespace yoke
