#include "yoke/engine/sessions/sessions.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/accounts/accounts.h"
#include "yoke/engine/events/events.h"
#include "yoke/engine/sessions/liveness.h"

namespace yoke {
namespace {

using Kind = SessionObservation::Kind;

constexpr size_t kMaxIdBytes = 200;
constexpr std::string_view kLastCharacter = "\U0010FFFF";

struct Meaning {
  std::string_view state;
  std::string_view event;
  Severity severity = Severity::kInfo;
};

Meaning MeaningOf(Kind kind) {
  switch (kind) {
    case Kind::kNone:
      return {};
    case Kind::kStarted:
      return {"idle"};
    case Kind::kPrompt:
      return {"running", "HarnessPromptSubmitted"};
    case Kind::kToolStarted:
      return {"running", "HarnessToolCallStarted", Severity::kDebug};
    case Kind::kToolFinished:
      return {"running", "HarnessToolCallCompleted", Severity::kDebug};
    case Kind::kToolFailed:
      return {"running", "HarnessToolCallFailed"};
    case Kind::kPermission:
      return {"waiting", "HarnessPermissionRequested", Severity::kStatus};
    case Kind::kStopHeld:
      return {"running", "HarnessStopHeld", Severity::kWarn};
    case Kind::kStopped:
      return {"idle", "HarnessTurnEnded"};
    case Kind::kEnded:
      return {"ended", "HarnessSessionEnded", Severity::kStatus};
  }
  return {};
}

absl::Status CheckId(std::string_view id) {
  if (!id.empty() && id.size() <= kMaxIdBytes && std::ranges::all_of(id, absl::ascii_isgraph)) {
    return absl::OkStatus();
  }
  return Refusal("session_id_invalid",
                 absl::StrCat("\"", Ellipsize(OneLine(id), 60), "\" cannot be a session's id."),
                 "Use up to 200 ASCII characters, without spaces.",
                 absl::StatusCode::kInvalidArgument);
}

void Learn(std::string_view fact, std::string* known) {
  if (!fact.empty()) *known = Ellipsize(OneLine(fact), 200);
}

void Learn(const api::ModelFacts& facts, api::ModelFacts* known) {
  Learn(facts.model(), known->mutable_model());
  Learn(facts.reasoning_effort(), known->mutable_reasoning_effort());
  if (facts.context_window() > 0) known->set_context_window(facts.context_window());
}

void LearnFacts(const SessionObservation& seen, api::Session& session) {
  Learn(seen.harness, session.mutable_harness());
  Learn(seen.surface, session.mutable_surface());
  Learn(seen.launch_id, session.mutable_launch_id());
  if (seen.requested.ByteSizeLong() > 0) Learn(seen.requested, session.mutable_requested());
  if (seen.served.ByteSizeLong() > 0) Learn(seen.served, session.mutable_served());
  if (!seen.directory.empty()) session.set_directory(seen.directory);
}

void SetState(std::string_view state, absl::Time at, api::Session& session) {
  if (session.state() == state) return;
  session.set_state(state);
  *session.mutable_state_since() = ToTimestamp(at);
}

void TakeReport(const SessionObservation& seen, absl::Time at, api::Session& session) {
  // A start in mid-turn follows a compaction.
  if (seen.kind != Kind::kStarted || session.state() != "running") {
    SetState(MeaningOf(seen.kind).state, at, session);
  }
  *session.mutable_reported_at() = ToTimestamp(at);
  session.clear_tool();
  session.clear_waiting_for();
  if (seen.kind == Kind::kToolStarted) Learn(seen.tool, session.mutable_tool());
  if (seen.kind == Kind::kPermission) {
    Learn(seen.tool.empty() ? "permission" : absl::StrCat("permission for ", seen.tool),
          session.mutable_waiting_for());
  }
}

absl::Status Record(Call& call, const api::Session& session, NewEvent event) {
  event.project_id = session.project_id();
  event.session_id = session.id();
  return AppendEvent(call, event);
}

absl::Status NextEpisode(Call& call, absl::Time at, api::Session& session) {
  session.set_episode(session.episode() + 1);
  session.clear_terminated_at();
  SetState("idle", at, session);
  ABSL_RETURN_IF_ERROR(BeginEpisode(call, session.id(), session.episode()));
  return Record(call, session,
                {.name = session.episode() == 1 ? "HarnessSessionStarted" : "HarnessSessionResumed",
                 .summary = session.surface(),
                 .at = at});
}

// The caller's session, or a new one with no episode yet.
absl::StatusOr<api::Session> Open(Call& call, std::string_view id, std::string_view project_id) {
  ABSL_RETURN_IF_ERROR(CheckId(id));
  const Caller& caller = call.caller();
  ABSL_ASSIGN_OR_RETURN(std::optional<api::Session> known,
                        LoadSession(call, caller.account_id, id));
  api::Session session = std::move(known).value_or(api::Session());
  if (session.id().empty()) {
    session.set_id(id);
    session.set_account_id(caller.account_id);
    session.set_machine_id(caller.machine_id);
    *session.mutable_started_at() = ToTimestamp(call.now());
    ABSL_ASSIGN_OR_RETURN(*session.mutable_account(), AccountName(call, caller.account_id));
  }
  if (!project_id.empty() && project_id != session.project_id()) {
    ABSL_ASSIGN_OR_RETURN(
        const int64_t member,
        call.db().QueryInt(
            "SELECT COUNT(*) FROM project_members WHERE account_id = ? AND project_id = ?",
            {caller.account_id, project_id}));
    if (member > 0) session.set_project_id(project_id);
  }
  return session;
}

}  // namespace

api::Session ParseSession(std::string_view detail, absl::Time now) {
  api::Session session;
  if (session.ParseFromString(detail)) session.set_liveness(JudgeLiveness(session, now));
  return session;
}

absl::StatusOr<std::optional<api::Session>> LoadSession(Call& call, std::string_view account_id,
                                                        std::string_view id) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> row,
      call.db().QueryRow("SELECT detail FROM sessions WHERE id = ? AND account_id = ?",
                         {id, account_id}));
  if (!row) return std::nullopt;
  return ParseSession(row->Text(0), call.now());
}

absl::Status SaveSession(Call& call, api::Session& session) {
  session.set_liveness(JudgeLiveness(session, call.now()));
  return call.db().Exec(
      "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id, "
      "account_id) DO UPDATE SET machine_id = excluded.machine_id, project_id = "
      "excluded.project_id, state = excluded.state, state_since = excluded.state_since, "
      "waiting_for = excluded.waiting_for, active_at = excluded.active_at, keepalive_until = "
      "excluded.keepalive_until, engaged = excluded.engaged, detail = excluded.detail",
      {session.id(), session.account_id(), session.machine_id(), session.project_id(),
       session.state(), FromTimestamp(session.state_since()), session.waiting_for(),
       FromTimestamp(session.started_at()), FromTimestamp(session.active_at()),
       FromTimestamp(session.keepalive_until()),
       session.has_parked_at() || !session.claims().empty(), Blob{session.SerializeAsString()}});
}

absl::StatusOr<api::Session> ObserveSession(Call& call, const SessionObservation& seen) {
  ABSL_ASSIGN_OR_RETURN(api::Session session, Open(call, seen.session_id, seen.project_id));
  const absl::Time at = std::min(seen.at.value_or(call.now()), call.now());
  const bool was_ended = session.state() == "ended";
  // A report from the future came before the store's clock was set back.
  const absl::Time latest = FromTimestamp(session.reported_at());
  const bool in_order = at >= latest || latest > call.now();
  // The last hooks of a terminated session do not bring it back; being resumed does.
  const bool current = seen.kind != Kind::kNone && in_order &&
                       (!session.has_terminated_at() || seen.kind == Kind::kStarted);
  const bool new_process = seen.kind == Kind::kStarted && seen.pid != 0 && session.pid() != 0 &&
                           (seen.pid != session.pid() || seen.start_ticks != session.start_ticks());
  LearnFacts(seen, session);
  if (current && session.machine_id() != call.caller().machine_id) {
    call.Notify(SessionsTopic(session.machine_id()));
    call.Notify(SessionsTopic(call.caller().machine_id));
    session.set_machine_id(call.caller().machine_id);
    session.clear_pid();
  }
  if (seen.pid != 0 && (current || session.episode() == 0)) {
    session.set_pid(seen.pid);
    session.set_start_ticks(seen.start_ticks);
  }
  if (current || session.episode() == 0) *session.mutable_active_at() = ToTimestamp(call.now());
  if (session.episode() == 0 ||
      (current && seen.kind != Kind::kEnded && (was_ended || new_process))) {
    ABSL_RETURN_IF_ERROR(NextEpisode(call, at, session));
  }
  if (current) TakeReport(seen, at, session);
  if (session.has_parked_at() &&
      absl::ToUnixMillis(FromTimestamp(session.parked_at())) == seen.ends_parking_ms) {
    session.clear_parked_at();
    session.clear_mode();
    session.clear_mode_reason();
    call.Notify(SessionsTopic(session.machine_id()));
  }
  const Meaning meaning = MeaningOf(seen.kind);
  if (!meaning.event.empty() && !(was_ended && seen.kind == Kind::kEnded)) {
    ABSL_RETURN_IF_ERROR(Record(call, session,
                                {.name = meaning.event,
                                 .severity = meaning.severity,
                                 .summary = seen.tool,
                                 .at = at,
                                 .duration_ms = seen.duration_ms}));
  }
  ABSL_RETURN_IF_ERROR(SaveSession(call, session));
  return session;
}

absl::StatusOr<api::Session> ResolveSession(Call& call, std::string_view reference) {
  std::string start(absl::StripAsciiWhitespace(reference));
  if (start.empty()) {
    ABSL_ASSIGN_OR_RETURN(start, CallingSessionId(call));
  }
  if (start.empty()) {
    return Refusal("session_required", "This command is not running in an agent's session.",
                   "Name one from: yoke sessions list");
  }
  for (const std::string& spelling : {start, absl::AsciiStrToLower(start)}) {
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<SqlRow> rows,
        call.db().Query(
            "SELECT id, detail FROM sessions WHERE id >= ?1 AND id < ?2 AND (account_id || '' = ?3 "
            "OR project_id || '' IN (SELECT project_id FROM project_members WHERE account_id = "
            "?3)) "
            "ORDER BY id, CASE WHEN account_id = ?3 THEN 0 ELSE 1 END, started_at LIMIT 8",
            {spelling, absl::StrCat(spelling, kLastCharacter), call.caller().account_id}));
    if (rows.empty()) continue;
    const std::string& first = rows.front().Text(0);
    if (first == spelling || first == rows.back().Text(0)) {
      return ParseSession(rows.front().Text(1), call.now());
    }
    return Refusal("session_ambiguous",
                   absl::StrCat("\"", start, "\" starts more than one session, such as ", first,
                                " and ", rows.back().Text(0), "."),
                   "Give more of the id.", absl::StatusCode::kInvalidArgument);
  }
  return Refusal("session_not_found",
                 absl::StrCat("No session that you can see has an id that starts with \"",
                              Ellipsize(OneLine(start), 60), "\"."),
                 "See which there are: yoke sessions list --all", absl::StatusCode::kNotFound);
}

api::Session VisiblePart(const Call& call, api::Session session) {
  if (session.account_id() != call.caller().account_id) {
    session.clear_directory();
    session.clear_pid();
    session.clear_start_ticks();
  }
  return session;
}

absl::StatusOr<std::string> CallingSessionId(Call& call) {
  std::string id(absl::StripAsciiWhitespace(call.caller().session_id));
  if (id.empty()) return id;
  ABSL_RETURN_IF_ERROR(CheckId(id));
  // An unknown id is a new session, unless it is clearly the start of a UUID that we printed.
  if (id.size() < 8 || id.size() >= 36) return id;
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> rows,
      call.db().Query("SELECT id FROM sessions WHERE id >= ? AND id < ? AND account_id || '' = ? "
                      "AND (id = ? OR LENGTH(id) = 36) ORDER BY id LIMIT 2",
                      {id, absl::StrCat(id, kLastCharacter), call.caller().account_id, id}));
  if (rows.empty() || rows[0].Text(0) == id) return id;
  if (rows.size() == 1) return rows[0].Text(0);
  return Refusal("session_ambiguous", absl::StrCat("\"", id, "\" starts more than one session."),
                 "Give more of the id.", absl::StatusCode::kInvalidArgument);
}

absl::StatusOr<std::string> EnlistCaller(Call& call, std::string_view project_id) {
  ABSL_ASSIGN_OR_RETURN(std::string id, CallingSessionId(call));
  if (id.empty()) return id;
  ABSL_ASSIGN_OR_RETURN(api::Session session, Open(call, id, project_id));
  if (session.has_terminated_at()) {
    return Refusal("session_terminated", absl::StrCat("Session ", id, " was terminated."),
                   "Stop here. To go on, resume the conversation or start a new one.");
  }
  if (session.episode() == 0 || session.state() == "ended") {
    ABSL_RETURN_IF_ERROR(NextEpisode(call, call.now(), session));
  }
  *session.mutable_active_at() = ToTimestamp(call.now());
  ABSL_RETURN_IF_ERROR(SaveSession(call, session));
  return id;
}

absl::Status AppendCallerEvent(Call& call, NewEvent event) {
  ABSL_ASSIGN_OR_RETURN(const std::string session_id, CallingSessionId(call));
  event.session_id = session_id;
  return AppendEvent(call, event);
}

std::string DescribeActor(std::string_view account, std::string_view session_id) {
  if (session_id.empty()) return std::string(account);
  return absl::StrCat("session ", session_id, " (", account, ")");
}

absl::StatusOr<std::string> DescribeCaller(Call& call) {
  ABSL_ASSIGN_OR_RETURN(const std::string session_id, CallingSessionId(call));
  ABSL_ASSIGN_OR_RETURN(const std::string account, AccountName(call, call.caller().account_id));
  return DescribeActor(account, session_id);
}

std::string SessionsTopic(std::string_view machine_id) {
  return absl::StrCat("sessions-", machine_id);
}

absl::Status NotifySession(Call& call, std::string_view account_id, std::string_view id) {
  return call.db().ForEach("SELECT machine_id FROM sessions WHERE id = ? AND account_id = ?",
                           {id, account_id}, [&](const SqlRow& row) {
                             call.Notify(SessionsTopic(row.Text(0)));
                             return absl::OkStatus();
                           });
}

}  // namespace yoke
