// The launches domain: the functions that people call on a launch that exists.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/ids.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/launches/create.h"
#include "yoke/engine/launches/dispatch.h"
#include "yoke/engine/launches/failover.h"
#include "yoke/engine/launches/jobs.h"
#include "yoke/engine/launches/lifecycle.h"
#include "yoke/engine/launches/records.h"
#include "yoke/engine/projects/projects.h"

namespace yoke {
namespace {

absl::StatusOr<api::Launch> GetLaunch(Call& call, const api::GetLaunchRequest& request) {
  ABSL_ASSIGN_OR_RETURN(LaunchRecord record, FindLaunch(call, request.launch()));
  if (request.has_patience() && record.launch.revision() <= request.after_revision()) {
    // A deadline passes unannounced, so the caller is sent back to look.
    call.WaitFor(LaunchTopic(record.launch.id()),
                 std::min(FromDurationMessage(request.patience()), record.deadline - call.now()));
  }
  return std::move(record.launch);
}

absl::StatusOr<api::LaunchList> ListLaunches(Call& call, const api::ListLaunchesRequest& request) {
  if (request.limit() < 0 || request.limit() > 1000) {
    return UsageError("The limit is out of range.", "Pass --limit with 1 to 1000.");
  }
  const int limit = request.limit() == 0 ? 50 : request.limit();
  std::string project_id;
  if (!request.project().empty()) {
    ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
    project_id = project.id();
  }
  // Each half walks an index, newest first. The state is the one that MissDeadline() would give.
  constexpr std::string_view kNewest =
      " AND ?2 IN ('', project_id) AND ?3 IN ('', CASE WHEN ended = 1 OR deadline > ?4 THEN state "
      "WHEN state = 'assigned' THEN 'expired' ELSE 'outcome_unknown' END) "
      "ORDER BY created_at DESC LIMIT ?5";
  ABSL_ASSIGN_OR_RETURN(
      std::vector<LaunchRecord> records,
      SelectLaunches(
          call,
          absl::StrCat("id IN (SELECT id FROM (SELECT id FROM launches WHERE account_id = ?1",
                       kNewest, ") AS made UNION SELECT id FROM (SELECT id FROM launches WHERE ",
                       "host_account_id = ?1", kNewest,
                       ") AS hosted) ORDER BY created_at DESC, id LIMIT ?5"),
          {call.caller().account_id, project_id, request.state(), call.now(), limit + 1}));
  api::LaunchList list;
  list.set_more(std::ssize(records) > limit);
  if (list.more()) records.pop_back();
  for (LaunchRecord& record : records) {
    record.launch.clear_runs();
    *list.add_launches() = std::move(record.launch);
  }
  return list;
}

absl::StatusOr<api::Launch> CancelLaunch(Call& call, const api::CancelLaunchRequest& request) {
  ABSL_ASSIGN_OR_RETURN(LaunchRecord record, FindLaunch(call, request.launch()));
  const std::string_view state = record.launch.state();
  if (!HasEnded(state)) {
    ABSL_RETURN_IF_ERROR(StopRun(call, record, request.reason()));
  } else if (state != launch_state::kCancelled) {
    return Refusal("invalid_state", absl::StrCat("That launch has already ", state, "."),
                   absl::StrCat("Nothing runs. See `yoke launch get ",
                                ShortLaunchId(record.launch.id()), "`."));
  }
  return std::move(record.launch);
}

absl::StatusOr<api::Launch> ReconcileLaunch(Call& call,
                                            const api::ReconcileLaunchRequest& request) {
  ABSL_ASSIGN_OR_RETURN(LaunchRecord record, FindLaunch(call, request.launch()));
  api::LaunchRun& run = LastRun(record.launch);
  const std::string_view id = ShortLaunchId(record.launch.id());
  if (run.state() != launch_state::kOutcomeUnknown) {
    return Refusal("invalid_state",
                   absl::StrCat("That launch's outcome is known: ", record.launch.state(), "."),
                   absl::StrCat("See `yoke launch get ", id, "`."));
  }
  const std::string_view observed = request.observed_native_id();
  if (observed.empty() && !request.not_running()) {
    return Refusal("reconcile_required",
                   absl::StrCat("Only ", run.machine_name(), " knows whether the worker runs."),
                   "Run `yoke relay start` there, or check yourself and pass --not-running.");
  }
  if (!observed.empty()) {
    const std::string_view bound = run.progress().session_id();
    if (!IsPlainId(observed) || (!bound.empty() && bound != observed)) {
      return Refusal("native_session_mismatch", "That is not the id of this launch's conversation.",
                     absl::StrCat("See `yoke launch get ", id, "`."));
    }
    run.mutable_progress()->set_session_id(observed);
  }
  if (request.not_running()) {
    EndRun(run, run.has_stop_reason() ? launch_state::kCancelled : launch_state::kFailed,
           FailureOf(Refusal("worker_lost",
                             absl::StrCat("The worker on ", run.machine_name(), " was given up."),
                             absl::StrCat("To run the task again: `yoke launch retry ", id, "`."))),
           call.now());
  }
  ABSL_RETURN_IF_ERROR(SaveLaunch(call, record));
  return std::move(record.launch);
}

const FunctionRules kReads(Access::kAccount, Effect::kReads);
const FunctionRules kWrites(Access::kAccount, Effect::kWrites);
const FunctionRules kRelayed(Access::kAccount, Effect::kWrites,
                             FunctionRules::kIdempotent | FunctionRules::kQuiet);

const Registered<Domain> kDomain({
    .name = "launches",
    .migrations = LaunchMigrations(),
    .functions =
        {
            {"launches.create", kWrites, &CreateLaunch},
            {"launches.retry", kWrites, &RetryLaunch},
            {"launches.get", kReads, &GetLaunch},
            {"launches.list", kReads, &ListLaunches},
            {"launches.cancel", kWrites, &CancelLaunch},
            {"launches.reconcile", kWrites, &ReconcileLaunch},
            {"launches.bind", kRelayed, &BindLaunch},
            {"launches.jobs.take", kRelayed, &TakeJobs},
            {"launches.jobs.report", kRelayed, &ReportJobs},
            {"launches.logs.ask", kRelayed, &AskLog},
            {"launches.logs.collect", kRelayed, &CollectLog},
            {"launches.conversation.put", kRelayed, &PutConversationPart},
            {"launches.conversation.get", kReads, &GetConversationPart},
        },
    .sweeps = {{absl::Seconds(15), Effect::kWrites, &SweepLaunches}},
});

}  // namespace
}  // namespace yoke
