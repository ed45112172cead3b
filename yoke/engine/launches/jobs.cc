#include "yoke/engine/launches/jobs.h"

#include <cstdint>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/sha256.h"
#include "relay/launcher/ids.h"
#include "yoke/engine/launches/lifecycle.h"
#include "yoke/engine/launches/records.h"

namespace yoke {
namespace {

launcher::Process ProcessMessage(const ProcessIdentity& identity) {
  launcher::Process process;
  process.set_pid(identity.pid);
  process.set_start_ticks(static_cast<int64_t>(identity.start_ticks));
  return process;
}

absl::StatusOr<std::optional<LaunchRecord>> RecordOfSession(Call& call, std::string_view account_id,
                                                            std::string_view session_id) {
  if (session_id.empty()) return std::nullopt;
  return SelectLaunch(call,
                      "session_id = ? AND host_account_id = ? ORDER BY created_at DESC LIMIT 1",
                      {session_id, account_id});
}

}  // namespace

absl::StatusOr<std::optional<api::Launch>> LaunchOfSession(Call& call, std::string_view account_id,
                                                           std::string_view session_id) {
  ABSL_ASSIGN_OR_RETURN(std::optional<LaunchRecord> record,
                        RecordOfSession(call, account_id, session_id));
  if (!record) return std::nullopt;
  return std::move(record->launch);
}

absl::StatusOr<std::vector<api::Launch>> OpenLaunches(Call& call, std::string_view project_id) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<LaunchRecord> records,
      SelectLaunches(call, "ended = 0 AND project_id = ? ORDER BY created_at, id", {project_id}));
  std::vector<api::Launch> launches;
  for (LaunchRecord& record : records) {
    if (!HasEnded(record.launch.state())) launches.push_back(std::move(record.launch));
  }
  return launches;
}

absl::StatusOr<api::Launch> BindLaunch(Call& call, const api::BindLaunchRequest& request) {
  ABSL_ASSIGN_OR_RETURN(LaunchRecord record, FindLaunch(call, request.launch_id()));
  api::LaunchRun& run = LastRun(record.launch);
  const std::string_view bound = run.progress().session_id();
  constexpr std::string_view kHint = "Only a launched worker's own first hook binds it.";
  if (run.machine_id() != call.caller().machine_id) {
    return Refusal("machine_mismatch", "That launch runs on another machine.", kHint);
  }
  if (!bound.empty() && bound == request.session_id()) return std::move(record.launch);
  if (!bound.empty()) {
    return Refusal("native_session_mismatch", "That launch has another session.", kHint);
  }
  if (Sha256Hex(request.token()) != record.token_hash || !IsPlainId(request.session_id())) {
    return Refusal("launch_token_invalid", "That token does not bind this session.", kHint,
                   absl::StatusCode::kPermissionDenied);
  }
  record.token_hash.clear();
  run.mutable_progress()->set_session_id(request.session_id());
  if (run.state() != launch_state::kOutcomeUnknown) run.set_state(launch_state::kRunning);
  ABSL_RETURN_IF_ERROR(SaveLaunch(call, record));
  return std::move(record.launch);
}

absl::StatusOr<api::Launch> QueueWake(Call& call, const WakeOrder& order) {
  ABSL_ASSIGN_OR_RETURN(std::optional<LaunchRecord> record,
                        RecordOfSession(call, order.account_id, order.session_id));
  if (!record || !record->launch.handoff_id().empty()) {
    return Refusal("session_not_launched", "Only a worker that Yoke launched can be woken.",
                   "Its operator has to resume that session.");
  }
  api::Launch& launch = record->launch;
  if (!HasEnded(launch.state())) {
    return Refusal("native_turn_running", "That worker is running, or about to.",
                   "Nothing is needed: a message reaches it at its next hook.");
  }
  if (LastRun(launch).has_stop_reason()) {
    return Refusal("session_terminated", "That worker was stopped on purpose.",
                   "To go on, create another launch.");
  }
  const api::LaunchRun last = LastRun(launch);
  api::LaunchRun& run = AddRun(launch, NewUuid(), "wake", call.now());
  run.set_machine_id(last.machine_id());
  run.set_machine_name(last.machine_name());
  *run.mutable_selection() = last.selection();
  run.set_billing(last.billing());
  run.set_vendor_account(last.vendor_account());
  run.mutable_progress()->set_session_id(order.session_id);
  launcher::Start start;
  start.set_task(order.prompt);
  start.set_resume_session_id(order.session_id);
  *start.mutable_session_process() = ProcessMessage(order.process);
  ABSL_RETURN_IF_ERROR(QueueRun(call, *record, std::move(start)));
  return std::move(launch);
}

absl::StatusOr<bool> QueueTerminate(Call& call, const TerminateOrder& order) {
  ABSL_ASSIGN_OR_RETURN(std::optional<LaunchRecord> record,
                        RecordOfSession(call, order.account_id, order.session_id));
  if (record && !HasEnded(record->launch.state())) {
    ABSL_RETURN_IF_ERROR(StopRun(call, *record, order.reason));
    return true;
  }
  if (record) {  // So that it is not woken.
    LastRun(record->launch).set_stop_reason(order.reason);
    ABSL_RETURN_IF_ERROR(SaveLaunch(call, *record));
  }
  if (order.process.pid <= 0) return false;
  launcher::Job job;
  job.set_id(NewUuid());
  *job.mutable_terminate()->mutable_process() = ProcessMessage(order.process);
  ABSL_RETURN_IF_ERROR(QueueJob(call, order.account_id, order.machine_id, job));
  return true;
}

}  // namespace yoke
