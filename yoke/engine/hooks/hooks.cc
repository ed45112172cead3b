// What hooks tell the universe, and ask of it.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/time/time.h"
#include "base/file.h"
#include "base/refusal.h"
#include "relay/hooks/hooks.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/hooks/hooks.pb.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/launches/jobs.h"
#include "yoke/engine/messages/messages.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke {
namespace {

using hooks::Report;

SessionObservation::Kind KindOf(Report::Kind kind) {
  using Kind = SessionObservation::Kind;
  switch (kind) {
    case Report::SESSION_STARTED:
      return Kind::kStarted;
    case Report::PROMPT:
      return Kind::kPrompt;
    case Report::TOOL_STARTED:
      return Kind::kToolStarted;
    case Report::TOOL_FINISHED:
      return Kind::kToolFinished;
    case Report::TOOL_FAILED:
      return Kind::kToolFailed;
    case Report::PERMISSION_ASKED:
      return Kind::kPermission;
    case Report::STOP_HELD:
      return Kind::kStopHeld;
    case Report::STOPPED:
      return Kind::kStopped;
    case Report::SESSION_ENDED:
      return Kind::kEnded;
    default:
      return Kind::kNone;
  }
}

SessionObservation ObservationOf(const Report& report) {
  SessionObservation seen{.session_id = report.session_id(),
                          .kind = KindOf(report.kind()),
                          .at = absl::FromUnixMicros(report.at_micros()),
                          .harness = report.harness(),
                          .surface = report.surface(),
                          .project_id = report.project(),
                          .directory = report.directory(),
                          .pid = report.pid(),
                          .start_ticks = report.start_ticks(),
                          .tool = report.tool(),
                          .ends_parking_ms = report.ends_parking_ms()};
  if (report.duration_ms() > 0) seen.duration_ms = report.duration_ms();
  seen.served.set_model(report.model());
  seen.served.set_reasoning_effort(report.effort());
  if (report.context_window() > 0) seen.served.set_context_window(report.context_window());
  return seen;
}

// An agent that a worker starts inherits the worker's variables, and is refused.
absl::Status Bind(Call& call, const Report& report) {
  api::BindLaunchRequest request;
  request.set_launch_id(report.launch_id());
  request.set_token(report.launch_token());
  request.set_session_id(report.session_id());
  absl::Status bound = BindLaunch(call, request).status();
  const std::string code = RefusalCode(bound);
  return code.starts_with("launch_") || code == "native_session_mismatch" ? absl::OkStatus()
                                                                          : bound;
}

// A report may have waited in an outbox, or come from a session that runs on.
absl::StatusOr<bool> IsForgotten(Call& call, const Report& report) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> rules,
      call.archive().Query(
          "SELECT kind, name FROM capture_forgotten WHERE account_id = ?1 AND kind = 'session' AND "
          "name = ?2 UNION ALL SELECT kind, name FROM capture_forgotten WHERE account_id = ?1 AND "
          "kind IN ('folder', 'period') AND from_ms <= ?3 AND until_ms > ?3",
          {call.caller().account_id, report.session_id(), report.at_micros() / 1000}));
  return std::ranges::any_of(rules, [&](const SqlRow& rule) {
    return rule.Text(0) != "folder" || IsWithin(report.directory(), rule.Text(1));
  });
}

// Of a forgotten session, only a holder's or a worker's state is kept, as of a paused one.
absl::Status Observe(Call& call, const Report& report) {
  SessionObservation seen = ObservationOf(report);
  ABSL_ASSIGN_OR_RETURN(const bool forgotten, IsForgotten(call, report));
  if (forgotten) {
    ABSL_ASSIGN_OR_RETURN(const auto known,
                          LoadSession(call, call.caller().account_id, report.session_id()));
    if (!known && report.launch_id().empty()) return absl::OkStatus();
    seen.directory.clear();
    seen.tool.clear();
    seen.duration_ms.reset();
    seen.served.Clear();
  }
  return ObserveSession(call, seen).status();
}

absl::StatusOr<api::Empty> ReportHooks(Call& call, const hooks::Reports& batch) {
  for (const Report& report : batch.reports()) {
    absl::Status observed = Observe(call, report);
    if (RefusalCode(observed) == "session_id_invalid") continue;  // It must not cost the others.
    ABSL_RETURN_IF_ERROR(observed);
    if (!report.launch_id().empty()) ABSL_RETURN_IF_ERROR(Bind(call, report));
    for (const std::string& message : report.delivered_messages()) {
      ABSL_RETURN_IF_ERROR(MarkInjected(call, message, report.session_id()));
    }
  }
  return api::Empty();
}

absl::StatusOr<api::SessionBrief> GetBrief(Call& call, const api::GetBriefRequest& request) {
  if (request.session_id().empty()) return api::SessionBrief();
  ABSL_ASSIGN_OR_RETURN(api::SessionBriefs found, BriefSessions(call, request.session_id()));
  return found.briefs().empty() ? api::SessionBrief() : std::move(*found.mutable_briefs(0));
}

const Registered<Domain> kDomain({
    .name = "hooks",
    .functions = {{"hooks.report", {Access::kAccount, Effect::kWrites}, &ReportHooks},
                  {"hooks.brief", {Access::kAccount, Effect::kReads}, &GetBrief}},
});

}  // namespace
}  // namespace yoke
