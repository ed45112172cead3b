// The sessions table and the functions that people and agents call. Terminating is in steering.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/flag.pb.h"
#include "yoke/engine/accounts/accounts.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/events/events.h"
#include "yoke/engine/events/paging.h"
#include "yoke/engine/projects/projects.h"
#include "yoke/engine/sessions/liveness.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke {
namespace {

constexpr int kUsualKeepaliveSeconds = 900;
constexpr int kMaxKeepaliveSeconds = 3600;

// `detail` is the whole api::Session. `engaged` is 1 while it is parked or holds a claim.
constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE sessions (
    id TEXT NOT NULL,
    account_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    state TEXT NOT NULL,
    state_since INTEGER NOT NULL,
    waiting_for TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    active_at INTEGER NOT NULL,
    keepalive_until INTEGER NOT NULL,
    engaged INTEGER NOT NULL,
    detail BLOB NOT NULL,
    PRIMARY KEY (id, account_id));
  CREATE INDEX sessions_by_project ON sessions (project_id, started_at);
  CREATE INDEX sessions_by_account ON sessions (account_id, started_at);
  CREATE INDEX sessions_engaged ON sessions (machine_id) WHERE engaged = 1;
  CREATE INDEX sessions_open ON sessions (started_at) WHERE state <> 'ended')"}};

absl::Status Record(Call& call, const api::Session& session, std::string_view name,
                    std::string_view summary) {
  return AppendEvent(call, {.name = name,
                            .summary = summary,
                            .project_id = session.project_id(),
                            .session_id = session.id(),
                            .account_id = session.account_id()});
}

absl::StatusOr<api::Session> GetSession(Call& call, const api::GetSessionRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Session session, ResolveSession(call, request.session()));
  return VisiblePart(call, std::move(session));
}

absl::StatusOr<api::SessionPage> ListSessions(Call& call, const api::ListSessionsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const PageStart start, StartPage(request.limit(), request.cursor()));
  std::string scope = call.caller().account_id;
  std::string_view visible =
      "(account_id = ?1 OR project_id IN (SELECT project_id FROM project_members WHERE account_id "
      "= ?1))";
  if (!request.project().empty()) {
    ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
    scope = project.id();
    visible = "project_id = ?1";
  }
  ABSL_ASSIGN_OR_RETURN(
      std::vector<SqlRow> rows,
      call.db().Query(
          absl::StrCat(
              "SELECT started_at, id, detail FROM sessions WHERE ", visible,
              " AND (started_at, id) < (?2, ?3) AND (?4 = 1 OR state <> 'ended' OR engaged "
              "= 1 OR keepalive_until > ?5) ORDER BY started_at DESC, id DESC LIMIT ?6"),
          {scope, start.rank, start.key, request.all(), call.now(), start.size + 1}));
  api::SessionPage page;
  if (std::ssize(rows) > start.size) {
    rows.pop_back();
    page.set_next_cursor(PageCursor(rows.back().Int(0), rows.back().Text(1)));
  }
  for (const SqlRow& row : rows) {
    *page.add_sessions() = VisiblePart(call, ParseSession(row.Text(2), call.now()));
  }
  return page;
}

absl::StatusOr<api::Session> TouchSession(Call& call, const api::TouchSessionRequest& request) {
  const std::string mode = request.mode().empty() ? "wait" : request.mode();
  const std::string reason = Ellipsize(OneLine(request.reason()), 500);
  if (mode == "parked" && reason.empty()) {
    return Refusal("parked_reason_required", "A parked session must say what it waits for.",
                   "Add --reason TEXT.", absl::StatusCode::kInvalidArgument);
  }
  ABSL_ASSIGN_OR_RETURN(const std::string id, EnlistCaller(call, ""));
  if (id.empty()) {
    return Refusal("session_required", "This command is not running in an agent's session.",
                   "Add --session-id ID, from: yoke sessions list");
  }
  ABSL_ASSIGN_OR_RETURN(api::Session session, ResolveSession(call, id));
  if (mode != session.mode() || reason != session.mode_reason()) {
    ABSL_RETURN_IF_ERROR(Record(call, session,
                                mode == "parked" ? "SessionParked" : "SessionModeChanged",
                                absl::StrCat(mode, reason.empty() ? "" : ": ", reason)));
  }
  session.set_mode(mode);
  session.set_mode_reason(reason);
  session.clear_parked_at();
  if (mode == "parked") *session.mutable_parked_at() = ToTimestamp(call.now());
  call.Notify(SessionsTopic(session.machine_id()));
  ABSL_RETURN_IF_ERROR(SaveSession(call, session));
  return session;
}

// A sign of life from a long command, during which no hook fires. It revives nothing.
absl::StatusOr<api::Empty> Heartbeat(Call& call, const api::Empty&) {
  ABSL_ASSIGN_OR_RETURN(const std::string id, CallingSessionId(call));
  ABSL_ASSIGN_OR_RETURN(std::optional<api::Session> session,
                        LoadSession(call, call.caller().account_id, id));
  if (session) {
    *session->mutable_active_at() = ToTimestamp(call.now());
    ABSL_RETURN_IF_ERROR(SaveSession(call, *session));
  }
  return api::Empty();
}

absl::StatusOr<api::Session> SessionToKeep(Call& call, std::string_view reference) {
  if (reference.empty()) ABSL_RETURN_IF_ERROR(EnlistCaller(call, "").status());
  ABSL_ASSIGN_OR_RETURN(api::Session session, ResolveSession(call, reference));
  ABSL_RETURN_IF_ERROR(CheckMayControl(call, session));
  if (!session.has_terminated_at()) return session;
  return Refusal("session_terminated", absl::StrCat("Session ", session.id(), " was terminated."),
                 "Resume the conversation or start a new one.");
}

absl::StatusOr<api::Session> HoldKeepalive(Call& call, const api::HoldKeepaliveRequest& request) {
  const int seconds = request.has_seconds() ? request.seconds() : kUsualKeepaliveSeconds;
  if (seconds < 1 || seconds > kMaxKeepaliveSeconds) {
    return Refusal("keepalive_invalid", absl::StrCat("A hold cannot last ", seconds, " seconds."),
                   "Pass --seconds from 1 to 3600, and hold again to extend it.",
                   absl::StatusCode::kInvalidArgument);
  }
  ABSL_ASSIGN_OR_RETURN(api::Session session, SessionToKeep(call, request.session()));
  *session.mutable_keepalive_until() = ToTimestamp(call.now() + absl::Seconds(seconds));
  session.set_keepalive_reason(Ellipsize(OneLine(request.reason()), 500));
  ABSL_RETURN_IF_ERROR(Record(call, session, "KeepaliveHeld", session.keepalive_reason()));
  ABSL_RETURN_IF_ERROR(SaveSession(call, session));
  return VisiblePart(call, std::move(session));
}

absl::StatusOr<api::Session> ReleaseKeepalive(Call& call, const api::GetSessionRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Session session, SessionToKeep(call, request.session()));
  if (session.has_keepalive_until()) {
    session.clear_keepalive_until();
    session.clear_keepalive_reason();
    ABSL_RETURN_IF_ERROR(Record(call, session, "KeepaliveReleased", ""));
    ABSL_RETURN_IF_ERROR(SaveSession(call, session));
  }
  return VisiblePart(call, std::move(session));
}

// Not every harness says when a session ends, and none does when it crashes.
absl::Status EndAbandoned(Call& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> rows,
                        call.db().Query("SELECT detail FROM sessions WHERE state <> 'ended' AND "
                                        "active_at < ? AND keepalive_until < ? LIMIT 500",
                                        {call.now() - kAbandonedAfter, call.now()}));
  for (const SqlRow& row : rows) {
    api::Session session = ParseSession(row.Text(0), call.now());
    session.set_state("ended");
    *session.mutable_state_since() = session.active_at();
    session.clear_waiting_for();
    session.clear_tool();
    ABSL_RETURN_IF_ERROR(Record(call, session, "HarnessSessionEnded", "silent for a day"));
    ABSL_RETURN_IF_ERROR(SaveSession(call, session));
  }
  return absl::OkStatus();
}

const Registered<Domain> kDomain({
    .name = "sessions",
    .migrations = kMigrations,
    .functions =
        {
            {"sessions.get", {Access::kAccount, Effect::kReads}, &GetSession},
            {"sessions.list", {Access::kAccount, Effect::kReads}, &ListSessions},
            {"sessions.heartbeat",
             {Access::kAccount, Effect::kWrites,
              FunctionRules::kIdempotent | FunctionRules::kQuiet},
             &Heartbeat},
            {"sessions.touch", {Access::kAccount, Effect::kWrites}, &TouchSession},
            {"sessions.keepalive.hold", {Access::kAccount, Effect::kWrites}, &HoldKeepalive},
            {"sessions.keepalive.release", {Access::kAccount, Effect::kWrites}, &ReleaseKeepalive},
        },
    .sweeps = {{absl::Minutes(10), Effect::kWrites, &EndAbandoned}},
});

}  // namespace

absl::Status CheckMayControl(Call& call, const api::Session& session) {
  ABSL_ASSIGN_OR_RETURN(const bool granted,
                        MayUseMachine(call, session.account_id(), session.machine_id()));
  if (granted) return absl::OkStatus();
  return Refusal("machine_access_denied",
                 absl::StrCat("Session ", session.id(), " runs on a computer of ",
                              session.account(), ", who has not granted you its use."),
                 absl::StrCat("Ask them: yoke say --session ", session.id(), " TEXT"),
                 absl::StatusCode::kPermissionDenied);
}

}  // namespace yoke
