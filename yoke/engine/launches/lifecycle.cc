#include "yoke/engine/launches/lifecycle.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/ids.h"

namespace yoke {
namespace {

constexpr int kMaxRuns = 50;

bool IsIdleWake(const api::LaunchRun& run) {
  return run.kind() == "wake" && HasEnded(run.state()) && run.state() != launch_state::kCancelled &&
         !run.progress().has_process();
}

}  // namespace

bool HasEnded(std::string_view state) {
  return state == launch_state::kSucceeded || state == launch_state::kFailed ||
         state == launch_state::kCancelled || state == launch_state::kExpired;
}

api::LaunchRun& AddRun(api::Launch& launch, std::string_view id, std::string_view kind,
                       absl::Time now) {
  auto& runs = *launch.mutable_runs();
  // The run that the launch is summarised from is the last to go.
  if (runs.size() >= kMaxRuns) runs.DeleteSubrange(IsIdleWake(runs[1]) ? 1 : 0, 1);
  bool superseded = false;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    if (superseded) {
      run->mutable_progress()->clear_answer();
      run->mutable_progress()->clear_changes();
      run->mutable_progress()->clear_meter();
    }
    superseded = superseded || !IsIdleWake(*run);
  }
  api::LaunchRun& run = *runs.Add();
  run.set_id(id);
  run.set_kind(kind);
  run.set_state(launch_state::kAssigned);
  *run.mutable_created_at() = ToTimestamp(now);
  return run;
}

void ApplyDecision(api::LaunchRun& run, const fleet::Decision& decision) {
  run.set_machine_id(decision.machine_id());
  run.set_machine_name(decision.machine_name());
  *run.mutable_selection() = decision.selection();
  run.set_billing(decision.billing());
  run.set_vendor_account(decision.vendor_account());
  run.set_placement_reason(decision.placement_reason());
}

api::RouteFlags FlagsOf(const api::Launch& launch) {
  const fleet::RouteRequest& asked = launch.request();
  api::RouteFlags flags;
  flags.set_project(launch.project_id());
  flags.set_surface(asked.surface());
  flags.set_model(asked.model());
  flags.set_reasoning_effort(asked.reasoning_effort());
  flags.set_context_window(asked.context_window());
  flags.set_work_kind(asked.work_kind());
  flags.set_steering(asked.steering());
  flags.set_machine(asked.machine());
  flags.set_allow_fallback(asked.allow_fallback());
  return flags;
}

void ApplyProgress(api::LaunchRun& run, const launcher::Progress& progress) {
  const std::string bound(run.progress().session_id());
  *run.mutable_progress() = progress;
  if (!bound.empty()) run.mutable_progress()->set_session_id(bound);
  if (progress.finished()) {
    run.set_state(!progress.has_failure()                       ? launch_state::kSucceeded
                  : progress.failure().code() == kCancelledCode ? launch_state::kCancelled
                                                                : launch_state::kFailed);
  } else if (!progress.has_process()) {
    run.set_state(launch_state::kLaunching);
  } else {
    run.set_state(run.progress().session_id().empty() ? launch_state::kAwaitingRegistration
                                                      : launch_state::kRunning);
  }
}

void EndRun(api::LaunchRun& run, std::string_view state, const launcher::Failure& failure,
            absl::Time now) {
  run.set_state(state);
  launcher::Progress& progress = *run.mutable_progress();
  progress.set_finished(true);
  *progress.mutable_finished_at() = ToTimestamp(now);
  *progress.mutable_failure() = failure;
}

void MissDeadline(api::Launch& launch, absl::Time deadline) {
  api::LaunchRun& run = LastRun(launch);
  const std::string_view id = ShortLaunchId(launch.id());
  const std::string start = absl::StrCat("Run `yoke relay start` on ", run.machine_name());
  if (run.state() == launch_state::kAssigned) {
    EndRun(run, launch_state::kExpired,
           FailureOf(Refusal("launch_deadline",
                             absl::StrCat(run.machine_name(), " did not start the worker within ",
                                          FormatSpan(kLaunchDeadline), "."),
                             absl::StrCat(start, ", then `yoke launch retry ", id, "`."))),
           deadline);
  } else if (!HasEnded(run.state()) && run.state() != launch_state::kWaiting) {
    run.set_state(launch_state::kOutcomeUnknown);
    *run.mutable_progress()->mutable_failure() = FailureOf(Refusal(
        "launch_lease_expired",
        absl::StrCat("The relay on ", run.machine_name(),
                     " went silent. The worker may be running."),
        absl::StrCat(start, " and it will report. If the machine is gone: `yoke launch reconcile ",
                     id, " --not-running`.")));
  }
}

void Summarize(api::Launch& launch) {
  int index = launch.runs_size() - 1;
  while (index > 0 && IsIdleWake(launch.runs(index))) --index;
  const api::LaunchRun& run = launch.runs(index);
  const launcher::Progress& progress = run.progress();
  launch.set_state(run.state());
  launch.set_machine_id(run.machine_id());
  launch.set_machine_name(run.machine_name());
  *launch.mutable_selection() = run.selection();
  launch.set_billing(run.billing());
  launch.set_session_id(progress.session_id());
  launch.set_answer(progress.answer());
  launch.clear_served();
  launch.clear_failure();
  if (progress.has_served()) *launch.mutable_served() = progress.served();
  if (progress.has_failure()) *launch.mutable_failure() = progress.failure();
  // The work outlasts the run that did it.
  if (!progress.checkout().empty()) launch.set_checkout(progress.checkout());
  if (!progress.directory().empty()) launch.set_directory(progress.directory());
  if (progress.has_changes()) *launch.mutable_changes() = progress.changes();
}

}  // namespace yoke
