#include "yoke/engine/launches/records.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/sha256.h"
#include "base/text.h"
#include "relay/launcher/failure.h"
#include "yoke/engine/launches/lifecycle.h"
#include "yoke/engine/launches/listener.h"

namespace yoke {
namespace {

// A job has a row until it is done, so the unique index is the rule of one worker for a launch.
constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE launches (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    host_account_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    item TEXT NOT NULL,
    state TEXT NOT NULL,
    ended INTEGER NOT NULL,
    deadline INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    token_hash TEXT NOT NULL,
    detail BLOB NOT NULL);
  CREATE INDEX launches_by_account ON launches (account_id, created_at);
  CREATE INDEX launches_by_host ON launches (host_account_id, created_at);
  CREATE INDEX launches_by_session ON launches (session_id);
  CREATE INDEX launches_open ON launches (machine_id) WHERE ended = 0;
  CREATE TABLE launch_tasks (
    launch_id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    idempotency_key TEXT,
    request_hash TEXT NOT NULL,
    task BLOB NOT NULL,
    UNIQUE (account_id, idempotency_key));
  CREATE TABLE launch_jobs (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    launch_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    holder TEXT NOT NULL,
    reported INTEGER NOT NULL,
    detail BLOB NOT NULL);
  CREATE INDEX launch_jobs_by_machine ON launch_jobs (machine_id);
  CREATE UNIQUE INDEX launch_jobs_one_start ON launch_jobs (launch_id) WHERE kind = 'start')"},
                                     {.sql = R"(
  ALTER TABLE launch_tasks ADD COLUMN routing BLOB;
  CREATE TABLE launch_conversations (
    launch_id TEXT NOT NULL,
    account_id TEXT NOT NULL,
    part INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (launch_id, part)))"}};

void MarkStored(LaunchRecord& record) {
  const api::LaunchRun& run = LastRun(record.launch);
  record.stored_run_id = run.id();
  record.stored_state = run.state();
  record.stored_session_id = run.progress().session_id();
  record.stored_started = run.progress().has_process();
}

std::vector<LaunchChange> Changes(const LaunchRecord& record) {
  const api::LaunchRun& run = LastRun(record.launch);
  if (run.id() != record.stored_run_id) return {LaunchChange::kQueued};
  std::vector<LaunchChange> changes;
  if (run.progress().has_process() && !record.stored_started) {
    changes.push_back(LaunchChange::kStarted);
  }
  if (!run.progress().session_id().empty() &&
      run.progress().session_id() != record.stored_session_id) {
    changes.push_back(LaunchChange::kBound);
  }
  if (run.state() != record.stored_state) {
    if (run.state() == launch_state::kOutcomeUnknown) changes.push_back(LaunchChange::kLost);
    if (HasEnded(run.state())) changes.push_back(LaunchChange::kFinished);
  }
  return changes;
}

// Where an earlier run in the same folder began, so that changes are counted over all of them.
std::string_view BaseCommit(const api::Launch& launch) {
  for (const api::LaunchRun& run : launch.runs()) {
    if (run.machine_id() == LastRun(launch).machine_id() && !run.progress().base_commit().empty()) {
      return run.progress().base_commit();
    }
  }
  return "";
}

}  // namespace

std::span<const Migration> LaunchMigrations() { return kMigrations; }

std::string LaunchTopic(std::string_view launch_id) { return absl::StrCat("launch:", launch_id); }
std::string JobsTopic(std::string_view machine_id) { return absl::StrCat("jobs:", machine_id); }

absl::StatusOr<std::vector<LaunchRecord>> SelectLaunches(Call& call, std::string_view clauses,
                                                         SqlArgs args) {
  std::vector<LaunchRecord> records;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      absl::StrCat(
          "SELECT detail, account_id, host_account_id, token_hash, deadline FROM launches WHERE ",
          clauses),
      args, [&](const SqlRow& row) {
        LaunchRecord record{{}, row.Text(1), row.Text(2), row.Text(3), row.Time(4)};
        if (!record.launch.ParseFromString(row.Text(0)) || record.launch.runs().empty()) {
          return absl::DataLossError("A launch's record is damaged.");
        }
        MarkStored(record);
        if (record.deadline <= call.now()) {
          MissDeadline(record.launch, record.deadline);
          Summarize(record.launch);
        }
        records.push_back(std::move(record));
        return absl::OkStatus();
      }));
  return records;
}

absl::StatusOr<std::optional<LaunchRecord>> SelectLaunch(Call& call, std::string_view clauses,
                                                         SqlArgs args) {
  ABSL_ASSIGN_OR_RETURN(std::vector<LaunchRecord> found, SelectLaunches(call, clauses, args));
  if (found.empty()) return std::nullopt;
  return std::move(found[0]);
}

absl::StatusOr<LaunchRecord> FindLaunch(Call& call, std::string_view reference) {
  const std::string start = absl::AsciiStrToLower(absl::StripAsciiWhitespace(reference));
  ABSL_ASSIGN_OR_RETURN(
      std::vector<LaunchRecord> found,
      SelectLaunches(call, "id >= ?1 AND id < ?2 AND ?3 IN (account_id, host_account_id) LIMIT 2",
                     {start, start.empty() ? "" : start + "~", call.caller().account_id}));
  if (found.size() == 1) return std::move(found[0]);
  return Refusal(
      found.empty() ? "launch_not_found" : "launch_ambiguous",
      absl::StrCat(found.empty() ? "No launch" : "More than one launch",
                   " has an id that starts with \"", Ellipsize(OneLine(start), 60), "\"."),
      "Take an id from `yoke launch list`.", absl::StatusCode::kNotFound);
}

absl::Status StoreTask(Call& call, std::string_view launch_id, const LaunchTask& task,
                       std::optional<std::string_view> idempotency_key,
                       std::string_view request_hash) {
  return call.db().Exec("INSERT INTO launch_tasks VALUES (?, ?, ?, ?, ?, ?)",
                        {launch_id, call.caller().account_id, idempotency_key, request_hash,
                         Blob{task.text}, Blob{task.routing.SerializeAsString()}});
}

absl::StatusOr<LaunchTask> LoadTask(Call& call, std::string_view launch_id) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> row,
      call.db().QueryRow("SELECT task, routing FROM launch_tasks WHERE launch_id = ?",
                         {launch_id}));
  LaunchTask task;
  if (!row || !task.routing.ParseFromString(row->Text(1))) {
    return absl::DataLossError("A launch's task is damaged.");
  }
  task.text = row->Text(0);
  return task;
}

absl::Status SaveLaunch(Call& call, LaunchRecord& record) {
  api::Launch& launch = record.launch;
  Summarize(launch);
  launch.set_revision(launch.revision() + 1);
  const bool ended = HasEnded(launch.state());
  if (ended) {
    record.token_hash.clear();
    ABSL_RETURN_IF_ERROR(
        call.db().Exec("DELETE FROM launch_jobs WHERE id = ?", {LastRun(launch).id()}));
  }
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "INSERT INTO launches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO "
      "UPDATE SET host_account_id = excluded.host_account_id, machine_id = excluded.machine_id, "
      "session_id = excluded.session_id, state = excluded.state, ended = excluded.ended, "
      "deadline = excluded.deadline, token_hash = excluded.token_hash, detail = excluded.detail",
      {launch.id(), record.account_id, record.host_account_id, launch.project_id(),
       launch.machine_id(), launch.session_id(), launch.item(), launch.state(), ended,
       record.deadline, call.now(), record.token_hash, Blob{launch.SerializeAsString()}}));
  call.Notify(LaunchTopic(launch.id()));
  call.Notify(std::string(kAnyChange));

  const std::vector<LaunchChange> changes = Changes(record);
  MarkStored(record);
  std::vector<LaunchListener> listeners = Registered<LaunchListener>::All();
  std::ranges::stable_sort(listeners, {}, &LaunchListener::order);
  for (const LaunchChange change : changes) {
    for (const LaunchListener& listener : listeners) {
      ABSL_RETURN_IF_ERROR(
          listener.changed(call, {change, launch, record.account_id, record.host_account_id}));
    }
  }
  return absl::OkStatus();
}

absl::Status QueueJob(Call& call, std::string_view account_id, std::string_view machine_id,
                      const launcher::Job& job) {
  call.Notify(JobsTopic(machine_id));
  const std::string_view kind = job.has_start()       ? "start"
                                : job.has_terminate() ? "terminate"
                                : job.has_pack()      ? "pack"
                                : job.has_conclude()  ? "conclude"
                                                      : "log";
  return call.db().Exec("INSERT INTO launch_jobs VALUES (?, ?, ?, ?, ?, ?, '', 0, ?)",
                        {job.id(), account_id, machine_id, job.launch_id(), kind, call.now(),
                         Blob{job.SerializeAsString()}});
}

absl::Status QueueRun(Call& call, LaunchRecord& record, launcher::Start start) {
  const api::Launch& launch = record.launch;
  const api::LaunchRun& run = LastRun(launch);
  start.set_project_id(launch.project_id());
  *start.mutable_selection() = run.selection();
  start.mutable_workspace()->set_checkout(launch.checkout());
  start.mutable_workspace()->set_branch(launch.branch());
  start.mutable_workspace()->set_base(launch.base());
  start.mutable_workspace()->set_generation(launch.generation());
  start.set_handoff_id(launch.handoff_id());
  if (start.base_commit().empty()) start.set_base_commit(BaseCommit(launch));
  start.set_token(RandomHex(16));
  record.token_hash = Sha256Hex(start.token());
  record.deadline = call.now() + kLaunchDeadline;
  launcher::Job job;
  job.set_id(run.id());
  job.set_launch_id(launch.id());
  *job.mutable_start() = std::move(start);
  // The job of a run that has only just expired is still there.
  ABSL_RETURN_IF_ERROR(call.db().Exec("DELETE FROM launch_jobs WHERE id = ? AND holder = ''",
                                      {record.stored_run_id}));
  ABSL_RETURN_IF_ERROR(QueueJob(call, record.account_id, run.machine_id(), job));
  return SaveLaunch(call, record);
}

absl::Status StopRun(Call& call, LaunchRecord& record, std::string_view reason) {
  api::LaunchRun& run = LastRun(record.launch);
  run.set_stop_reason(Ellipsize(OneLine(reason), 500));
  if (run.state() == launch_state::kAssigned || run.state() == launch_state::kWaiting) {
    EndRun(run, launch_state::kCancelled, Cancellation(run.stop_reason()), call.now());
  } else {
    launcher::Job job;
    job.set_id(NewUuid());
    job.set_launch_id(record.launch.id());
    job.mutable_terminate()->set_run_id(run.id());
    job.mutable_terminate()->set_reason(run.stop_reason());
    ABSL_RETURN_IF_ERROR(QueueJob(call, record.account_id, run.machine_id(), job));
  }
  return SaveLaunch(call, record);
}

}  // namespace yoke
