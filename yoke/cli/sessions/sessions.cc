#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "yoke/api/sessions/sessions.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/sessions/display.h"
#include "yoke/cli/sessions/relay_jobs.h"

namespace yoke {
namespace {

std::string DescribeModel(const api::ModelFacts& facts) {
  std::vector<std::string> parts;
  if (!facts.model().empty()) parts.push_back(facts.model());
  if (!facts.reasoning_effort().empty()) parts.push_back("effort " + facts.reasoning_effort());
  if (facts.has_context_window()) parts.push_back(absl::StrCat(facts.context_window(), " tokens"));
  return absl::StrJoin(parts, ", ");
}

Cell StateCell(const api::Session& session) {
  std::string text = session.liveness();
  if (text == "active") text = session.state() == "ended" ? "kept alive" : session.state();
  if (text == "waiting") absl::StrAppend(&text, ": ", session.waiting_for());
  if (text == "parked") absl::StrAppend(&text, ": ", Ellipsize(session.mode_reason(), 40));
  if (text == "running" && !session.tool().empty()) absl::StrAppend(&text, " ", session.tool());
  return {text, LivenessStyle(session.liveness())};
}

void RenderSession(const api::Session& session, Terminal& out) {
  std::vector<Row> rows;
  const auto add = [&](const char* name, Cell value) {
    if (!value.text.empty()) rows.push_back({{name, Style::kDim}, std::move(value)});
  };
  add("session", {session.id(), Style::kBold});
  add("state", StateCell(session));
  add("account", session.account());
  add("surface", session.surface());
  add("claims", absl::StrJoin(session.claims(), ", "));
  add("mode", absl::StrCat(session.mode(), session.mode_reason().empty() ? "" : ": ",
                           session.mode_reason()));
  if (FromTimestamp(session.keepalive_until()) > absl::Now()) {
    add("keepalive", "ends " + TimeAgo(session.keepalive_until()));
  }
  add("requested", DescribeModel(session.requested()));
  add("served", DescribeModel(session.served()));
  add("launch", session.launch_id());
  add("folder", session.directory());
  add("episode", absl::StrCat(session.episode()));
  add("started", TimeAgo(session.started_at()));
  add("last heard", TimeAgo(session.active_at()));
  out.Table({}, rows);
}

void RenderSessions(const api::SessionPage& page, Terminal& out) {
  std::vector<Row> rows;
  for (const api::Session& session : page.sessions()) {
    rows.push_back({ShortSessionId(session.id()), session.account(), session.surface(),
                    session.served().model(), absl::StrJoin(session.claims(), ", "),
                    TimeAgo(session.active_at()), StateCell(session)});
  }
  rows.empty()
      ? out.Line("No sessions. --all includes those that have ended.")
      : out.Table({"SESSION", "ACCOUNT", "SURFACE", "MODEL", "CLAIMS", "LAST HEARD", "STATE"},
                  rows);
  ShowNextPage(page.next_cursor(), out);
}

void RenderTouch(const api::Session& session, Terminal& out) {
  out.Line(session.has_parked_at()
               ? "Parked. The session may stop and keep its claims; further work ends the parking."
               : absl::StrCat("The session's mode is ", session.mode(), "."));
}

void RenderKeepalive(const api::Session& session, Terminal& out) {
  out.Line(session.has_keepalive_until()
               ? absl::StrCat("Holding ", session.id(), " alive until ",
                              FormatUtc(FromTimestamp(session.keepalive_until())), ".")
               : absl::StrCat("Nothing holds ", session.id(), " alive now."));
}

absl::StatusOr<api::Termination> Terminate(Context& context,
                                           const api::TerminateSessionRequest& request) {
  auto result = context.Call<api::Termination>("sessions.terminate", request);
  if (result.ok() && result->signal_queued()) StartRelayForJob(context);
  return result;
}

void RenderTermination(const api::Termination& result, Terminal& out) {
  out.Line(absl::StrCat("Terminated ", result.session().id(), ". ", result.note()));
  if (!result.released().empty()) out.Line("Released: " + absl::StrJoin(result.released(), ", "));
  if (result.cancelled_messages() > 0) {
    out.Line(absl::StrCat("Messages cancelled: ", result.cancelled_messages()));
  }
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Calling<api::ListSessionsRequest, api::SessionPage>(
        "yoke sessions list", "List agent sessions", "sessions.list", &RenderSessions),
    CliCommand::Calling<api::GetSessionRequest, api::Session>("yoke sessions get", "Show a session",
                                                              "sessions.get", &RenderSession),
    CliCommand::Calling<api::TouchSessionRequest, api::Session>(
        "yoke sessions touch", "Say that this session is alive, or park it", "sessions.touch",
        &RenderTouch),
    CliCommand::Calling<api::HoldKeepaliveRequest, api::Session>(
        "yoke sessions keepalive hold", "Count a quiet session as alive for a while",
        "sessions.keepalive.hold", &RenderKeepalive),
    CliCommand::Calling<api::GetSessionRequest, api::Session>("yoke sessions keepalive release",
                                                              "End that hold",
                                                              "sessions.keepalive.release",
                                                              &RenderKeepalive),
    CliCommand::Running("yoke sessions terminate", "Stop a session and free its claims", &Terminate,
                        &RenderTermination),
});

}  // namespace
}  // namespace yoke
