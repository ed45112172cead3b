// Runs a handoff on another of the account's computers, as a restricted launch with the same id.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/guard/guard_harness.h"
#include "relay/harness/manifest.h"
#include "routing/machine_name.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/handoffs/states.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/handoffs/records.h"
#include "yoke/engine/launches/failover_policy.h"
#include "yoke/engine/launches/lifecycle.h"
#include "yoke/engine/launches/listener.h"
#include "yoke/engine/launches/records.h"
#include "yoke/engine/machines/placement.h"
#include "yoke/engine/machines/rows.h"

namespace yoke {
namespace {

constexpr std::string_view kRules =
    "You are running unattended. You may read and edit files in this folder, and run its tests. "
    "Give the shell one plain command at a time, such as `ls`, `cat`, `grep`, `git diff` or the "
    "test runner, with no pipe, `&&`, redirection, substitution, `..` or unquoted wildcard. "
    "Anything else ends the run at once: deleting or moving a file, committing, pushing, "
    "installing, other programs, and changing git's or an agent's configuration. If the task needs "
    "one of those, do the rest and say so. Your files and your last message go back to the user.";

absl::StatusOr<std::vector<MachineKey>> OwnMachines(Call& call) {
  ABSL_ASSIGN_OR_RETURN(std::vector<MachineKey> keys, UsableMachines(call));
  std::erase_if(keys, [&](const MachineKey& key) { return key.owner != call.caller().account_id; });
  return keys;
}

absl::StatusOr<fleet::Decision> PlaceOn(Call& call, const MachineKey& machine,
                                        const Manifest& agent, const fleet::RoutingTable& routing) {
  api::RouteFlags flags;
  flags.set_machine(machine.id);
  flags.set_surface(agent.cli_surface());
  *flags.mutable_routing() = RestrictedRouting(routing);
  return PlaceOnOwnMachines(call, flags);
}

absl::StatusOr<api::RemoteTargets> ListTargets(Call& call, const api::Empty&) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<MachineKey> machines, OwnMachines(call));
  api::RemoteTargets list;
  for (const MachineKey& machine : machines) {
    api::RemoteTargets::Target& target = *list.add_targets();
    target.set_machine_id(machine.id);
    target.set_name(machine.name);
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<fleet::Machine> seen,
        LoadMachines(call, {&machine, 1},
                     [](const std::string&, const fleet::SurfaceReading&) { return false; }));
    if (!seen.empty()) *target.mutable_seen_at() = seen[0].seen_at();
    for (const Manifest* agent : AllManifests()) {
      if (FindGuardHarness(agent->cli_surface()) == nullptr) continue;
      ABSL_ASSIGN_OR_RETURN(const fleet::Decision decision, PlaceOn(call, machine, *agent, {}));
      if (decision.launchable()) target.add_agents(agent->id);
    }
  }
  return list;
}

absl::Status Queue(Call& call, api::Handoff& handoff, const fleet::RoutingTable& routing) {
  constexpr std::string_view kHint = "Name a computer and an agent that `yield devices` shows.";
  const Manifest* agent = FindManifest(handoff.to_agent());
  if (agent == nullptr || FindGuardHarness(agent->cli_surface()) == nullptr) {
    return Refusal("agent_cannot_be_restricted",
                   "That agent cannot be kept to reading, editing and testing.", kHint);
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<MachineKey> machines, OwnMachines(call));
  const absl::StatusOr<size_t> found = routing::FindMachine(machines, handoff.to_device());
  if (absl::IsNotFound(found.status())) {
    return Refusal("device_not_found",
                   absl::StrCat("None of your own computers is called ", handoff.to_device(), "."),
                   kHint, absl::StatusCode::kNotFound);
  }
  ABSL_RETURN_IF_ERROR(found.status());
  ABSL_ASSIGN_OR_RETURN(const fleet::Decision decision,
                        PlaceOn(call, machines[*found], *agent, routing));
  if (!decision.launchable()) return RefusalOf(decision);
  handoff.set_to_machine_id(decision.machine_id());
  handoff.set_launch_id(handoff.id());

  LaunchRecord record{.account_id = call.caller().account_id,
                      .host_account_id = call.caller().account_id};
  api::Launch& launch = record.launch;
  launch.set_id(handoff.id());
  launch.set_handoff_id(handoff.id());
  launch.set_project_id(handoff.project_id());
  const std::string task = handoff.task().empty() ? "Finish the work." : handoff.task();
  launch.set_title(Ellipsize(OneLine(Utf8Prefix(task, 1000)), 100));
  launch.mutable_request()->set_surface(agent->cli_surface());
  *launch.mutable_created_at() = ToTimestamp(call.now());
  ApplyDecision(AddRun(launch, NewUuid(), "launch", call.now()), decision);
  launcher::Start start;
  start.set_task(absl::StrCat(kRules, "\n\n", task));
  start.mutable_arrival()->set_take_handoff(true);
  ABSL_RETURN_IF_ERROR(StoreTask(call, launch.id(), {start.task(), routing}));
  return QueueRun(call, record, std::move(start));
}

// A handoff that was cancelled, returned or settled by hand has no more use for its run.
absl::Status FollowHandoff(Call& call, const api::Handoff& handoff) {
  ABSL_ASSIGN_OR_RETURN(std::optional<LaunchRecord> record,
                        SelectLaunch(call, "id = ?", {handoff.id()}));
  if (!record || HasEnded(record->launch.state()) || handoff.state() == handoff_state::kTaken ||
      (handoff.state() == handoff_state::kOpen && record->launch.directory().empty())) {
    return absl::OkStatus();
  }
  return StopRun(call, *record, absl::StrCat("its handoff is ", handoff.state()));
}

// The relay that has the files publishes them, and with that settles the handoff.
absl::Status AskToConclude(Call& call, const LaunchEvent& event) {
  const api::Launch& launch = event.launch;
  const api::LaunchRun& run = LastRun(launch);
  const api::LaunchOrigin place =
      run.progress().has_process() ? OriginOf(launch) : run.move().origin();
  launcher::Job job;
  job.set_id(NewUuid());
  job.set_launch_id(launch.id());
  launcher::Conclude& conclude = *job.mutable_conclude();
  conclude.set_handoff_id(launch.handoff_id());
  conclude.set_directory(place.directory());
  conclude.set_surface(place.selection().surface());
  conclude.set_session_id(place.session_id());
  conclude.set_succeeded(!launch.has_failure());
  const launcher::Failure& failure = launch.failure();
  conclude.set_message(launch.has_failure()
                           ? OneLine(absl::StrCat(failure.message(), " ", failure.vendor_message()))
                           : launch.answer());
  return QueueJob(call, event.account_id, place.machine_id(), job);
}

absl::Status FollowLaunch(Call& call, const LaunchEvent& event) {
  const api::Launch& launch = event.launch;
  const api::LaunchRun& run = LastRun(launch);
  const bool moved = event.change == LaunchChange::kStarted && run.has_move();
  if (launch.handoff_id().empty() || (!moved && event.change != LaunchChange::kFinished)) {
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Handoff> found,
                        SelectHandoffs(call, "id = ?", {launch.handoff_id()}));
  if (found.empty()) return absl::OkStatus();
  api::Handoff& handoff = found[0];
  const bool taken = handoff.state() == handoff_state::kTaken;
  if (moved) {
    if (!taken) return absl::OkStatus();
    handoff.set_taker_machine_id(run.machine_id());
    handoff.set_taker_machine(run.machine_name());
    handoff.set_taker_folder(launch.directory());
    return SaveHandoff(call, handoff);
  }
  ABSL_ASSIGN_OR_RETURN(const std::optional<LaunchRecord> now,
                        SelectLaunch(call, "id = ?", {launch.id()}));
  if (now && LastRun(now->launch).id() != run.id()) return absl::OkStatus();  // It fails over.
  const std::string_view code = launch.failure().code();
  const bool began = run.progress().has_process() || run.has_move();
  if (began && code != "worker_lost") return taken ? AskToConclude(call, event) : absl::OkStatus();
  // A person may have taken it before the relay could.
  if (taken ? code == "handoff_taken" : began || handoff.state() != handoff_state::kOpen) {
    return absl::OkStatus();
  }
  handoff.set_state(handoff_state::kFailed);
  handoff.set_message(launch.failure().message());
  return SaveHandoff(call, handoff);
}

const Registered<HandoffRunner> kRunner({.queue = &Queue, .changed = &FollowHandoff});
const Registered<LaunchListener> kListener({.changed = &FollowLaunch});
const Registered<Domain> kDomain({
    .name = "remote_runs",
    .functions = {{"remote_runs.targets", {Access::kAccount, Effect::kReads}, &ListTargets}},
});

}  // namespace
}  // namespace yoke
