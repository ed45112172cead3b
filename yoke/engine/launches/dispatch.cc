#include "yoke/engine/launches/dispatch.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/ids.h"
#include "yoke/engine/accounts/accounts.h"
#include "yoke/engine/launches/failover.h"
#include "yoke/engine/launches/lifecycle.h"
#include "yoke/engine/launches/records.h"
#include "yoke/engine/machines/readings.h"

namespace yoke {
namespace {

constexpr absl::Duration kLogPatience = absl::Seconds(15);
constexpr size_t kMaxJobBytesPerPoll = size_t{2} << 20;

absl::Time LeaseEnd(const Call& call, int seconds) {
  return call.now() + absl::Seconds(std::clamp(seconds, 1, 3600));
}

std::string LogTopic(std::string_view job_id) { return absl::StrCat("log:", job_id); }

// Whether a start that its relay does not have is still to be handed over. If not, it ends.
absl::StatusOr<bool> LeaseStart(Call& call, const launcher::Job& job, absl::Time lease_end) {
  ABSL_ASSIGN_OR_RETURN(std::optional<LaunchRecord> record,
                        SelectLaunch(call, "id = ?", {job.launch_id()}));
  if (!record) return false;
  api::LaunchRun& run = LastRun(record->launch);
  const absl::Time deadline = FromTimestamp(run.created_at()) + kLaunchDeadline;
  if (run.has_stop_reason()) {
    EndRun(run, launch_state::kCancelled, Cancellation(run.stop_reason()), call.now());
  } else if (call.now() >= deadline) {
    run.set_state(launch_state::kAssigned);
    MissDeadline(record->launch, deadline);
  } else {
    run.set_state(launch_state::kLaunching);
    run.mutable_progress()->clear_failure();
    record->deadline = lease_end;
  }
  const bool leased = !HasEnded(run.state());
  ABSL_RETURN_IF_ERROR(SaveLaunch(call, *record));
  return leased;
}

// Returns whether the run is one that was given up for lost.
absl::StatusOr<bool> ReportRun(Call& call, const launcher::Report& report, absl::Time lease_end) {
  ABSL_ASSIGN_OR_RETURN(std::optional<LaunchRecord> record,
                        SelectLaunch(call, "id = ?", {report.launch_id()}));
  if (!record) return false;
  const auto& runs = record->launch.runs();
  const auto reported = std::ranges::find(runs, report.job_id(), &api::LaunchRun::id);
  if (reported == runs.end() || reported->machine_id() != call.caller().machine_id) return false;
  if (HasEnded(reported->state())) return !report.progress().finished();

  api::LaunchRun& run = LastRun(record->launch);
  const api::LaunchRun before = run;
  ApplyProgress(run, report.progress());
  if (run.SerializeAsString() == before.SerializeAsString()) {
    ABSL_RETURN_IF_ERROR(call.db().Exec("UPDATE launches SET deadline = ? WHERE id = ?",
                                        {lease_end, report.launch_id()}));
    return false;
  }
  if (run.progress().meter().SerializeAsString() != before.progress().meter().SerializeAsString()) {
    const fleet::Selection& asked = run.selection();
    const std::string_view model = asked.model().empty() ? asked.expected_model() : asked.model();
    ABSL_RETURN_IF_ERROR(RecordWorkerMeter(call, asked.surface(), run.progress().meter(), model));
  }
  record->deadline = lease_end;
  // The task and the token have arrived, so the job need not keep them.
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "UPDATE launch_jobs SET reported = 1, detail = ? WHERE id = ? AND reported = 0",
      {Blob{""}, report.job_id()}));
  ABSL_RETURN_IF_ERROR(SaveLaunch(call, *record));
  return false;
}

}  // namespace

absl::StatusOr<api::JobList> TakeJobs(Call& call, const api::TakeJobsRequest& request) {
  if (request.holder().empty()) return UsageError("The holder is missing.", "Upgrade the relay.");
  const std::string& machine = call.caller().machine_id;
  ABSL_ASSIGN_OR_RETURN(const absl::Duration next_look, PlaceWaitingLaunches(call));
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> rows,
      call.db().Query("SELECT id, detail FROM launch_jobs WHERE machine_id = ? AND reported = 0 "
                      "AND holder IN ('', ?) ORDER BY created_at, kind, id LIMIT 64",
                      {machine, request.holder()}));
  api::JobList list;
  size_t bytes = 0;
  for (const SqlRow& row : rows) {
    if (std::ranges::count(request.held(), row.Text(0)) > 0) continue;
    if (bytes > kMaxJobBytesPerPoll) break;
    launcher::Job job;
    if (!job.ParseFromString(row.Text(1))) return absl::DataLossError("A job is damaged.");
    if (job.has_start()) {
      ABSL_ASSIGN_OR_RETURN(const bool leased,
                            LeaseStart(call, job, LeaseEnd(call, request.lease_seconds())));
      if (!leased) continue;
    }
    ABSL_RETURN_IF_ERROR(call.db().Exec("UPDATE launch_jobs SET holder = ? WHERE id = ?",
                                        {request.holder(), job.id()}));
    bytes += row.Text(1).size();
    *list.add_jobs() = std::move(job);
  }
  if (list.jobs().empty()) {
    call.WaitFor(JobsTopic(machine), std::min(FromDurationMessage(request.patience()), next_look));
  }
  return list;
}

absl::StatusOr<api::ReportJobsResult> ReportJobs(Call& call,
                                                 const api::ReportJobsRequest& request) {
  api::ReportJobsResult result;
  const std::string& machine = call.caller().machine_id;
  for (const launcher::Report& report : request.reports()) {
    ABSL_ASSIGN_OR_RETURN(
        const std::optional<SqlRow> job,
        call.db().QueryRow("SELECT kind FROM launch_jobs WHERE id = ? AND machine_id = ?",
                           {report.job_id(), machine}));
    if (job && job->Text(0) != "start" && job->Text(0) != "log") {
      ABSL_RETURN_IF_ERROR(
          call.db().Exec("DELETE FROM launch_jobs WHERE id = ?", {report.job_id()}));
      if (job->Text(0) == "pack") ABSL_RETURN_IF_ERROR(ReceiveParcel(call, report));
    } else if (job && job->Text(0) == "log") {
      ABSL_RETURN_IF_ERROR(
          call.db().Exec("UPDATE launch_jobs SET reported = 1, detail = ? WHERE id = ?",
                         {Blob{report.SerializeAsString()}, report.job_id()}));
      call.Notify(LogTopic(report.job_id()));
    } else {
      ABSL_ASSIGN_OR_RETURN(const bool disowned,
                            ReportRun(call, report, LeaseEnd(call, request.lease_seconds())));
      if (disowned) result.add_disowned(report.job_id());
    }
  }
  return result;
}

absl::StatusOr<api::LogTicket> AskLog(Call& call, const api::AskLogRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const LaunchRecord record, FindLaunch(call, request.launch()));
  const auto& runs = record.launch.runs();
  const auto run = std::ranges::find(runs, request.query().run_id(), &api::LaunchRun::id);
  if (run == runs.end()) {
    return Refusal("log_not_found", "That launch has no such run.", "See `yoke launch get`.",
                   absl::StatusCode::kNotFound);
  }
  ABSL_ASSIGN_OR_RETURN(const bool usable,
                        MayUseMachine(call, record.host_account_id, run->machine_id()));
  if (!usable) {
    return Refusal("machine_access_denied",
                   absl::StrCat("The log is on ", run->machine_name(), ", which you may not use."),
                   "Ask its owner to grant you the machine.", absl::StatusCode::kPermissionDenied);
  }
  launcher::Job job;
  job.set_id(NewUuid());
  job.set_launch_id(record.launch.id());
  *job.mutable_read_log() = request.query();
  ABSL_RETURN_IF_ERROR(QueueJob(call, call.caller().account_id, run->machine_id(), job));
  api::LogTicket ticket;
  ticket.set_job_id(job.id());
  return ticket;
}

absl::StatusOr<launcher::Report> CollectLog(Call& call, const api::LogTicket& ticket) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> answer,
      call.db().QueryRow("DELETE FROM launch_jobs WHERE id = ? AND account_id = ? AND kind = 'log' "
                         "AND reported = 1 RETURNING detail",
                         {ticket.job_id(), call.caller().account_id}));
  launcher::Report report;
  if (answer && !report.ParseFromString(answer->Text(0))) {
    return absl::DataLossError("A piece of a log is damaged.");
  }
  if (!answer && IsPlainId(ticket.job_id())) call.WaitFor(LogTopic(ticket.job_id()), kLogPatience);
  return report;
}

absl::Status SweepLaunches(Call& call) {
  ABSL_ASSIGN_OR_RETURN(std::vector<LaunchRecord> overdue,
                        SelectLaunches(call, "ended = 0 AND deadline <= ? AND state <> ? LIMIT 200",
                                       {call.now(), launch_state::kOutcomeUnknown}));
  for (LaunchRecord& record : overdue) ABSL_RETURN_IF_ERROR(SaveLaunch(call, record));
  // The request to stop a run stands for as long as the run may be alive.
  return call.db().Exec(
      "DELETE FROM launch_jobs WHERE (kind = 'log' AND created_at < ?) OR (kind = 'terminate' AND "
      "created_at < ? AND launch_id NOT IN (SELECT id FROM launches WHERE ended = 0))",
      {call.now() - absl::Minutes(1), call.now() - absl::Hours(24)});
}

}  // namespace yoke
