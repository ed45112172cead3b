#include "yoke/engine/launches/coordination.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/timestamp.h"
#include "relay/harness/manifest.h"
#include "relay/launcher/ids.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/events/events.h"
#include "yoke/engine/items/items.h"
#include "yoke/engine/launches/jobs.h"
#include "yoke/engine/launches/listener.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke {
namespace {

bool HadSession(const api::Launch& launch, std::string_view session_id) {
  return !session_id.empty() && std::ranges::any_of(launch.runs(), [&](const api::LaunchRun& run) {
    return run.progress().session_id() == session_id;
  });
}

template <typename Facts>
api::ModelFacts FactsOf(const Facts& from) {
  api::ModelFacts facts;
  facts.set_model(from.model());
  facts.set_reasoning_effort(from.reasoning_effort());
  if (from.has_context_window()) facts.set_context_window(from.context_window());
  return facts;
}

absl::StatusOr<api::Session> Observe(Call& call, const api::Launch& launch, bool ended) {
  const api::LaunchRun& run = LastRun(launch);
  const launcher::Progress& progress = run.progress();
  const Manifest* harness = FindManifest(run.selection().surface());
  SessionObservation seen{
      .session_id = std::string(progress.session_id()),
      .harness = harness == nullptr ? "" : std::string(harness->id),
      .surface = std::string(run.selection().surface()),
      .project_id = std::string(launch.project_id()),
      .directory = std::string(progress.directory()),
      .launch_id = std::string(launch.id()),
      .requested = FactsOf(run.selection()),
      .served = FactsOf(progress.served()),
  };
  // By the machine's clock, as the hooks' reports are, so that a late one is known to be late.
  if (progress.has_started_at()) seen.at = FromTimestamp(progress.started_at());
  if (ended) {
    seen.kind = SessionObservation::Kind::kEnded;
    seen.at = FromTimestamp(progress.finished_at());
  }
  return ObserveSession(call, seen);
}

// A retry or a failover has a new conversation, which takes over what the last one held.
absl::Status InheritClaims(Call& call, const api::Launch& launch, const api::Session& successor) {
  for (const api::LaunchRun& run : launch.runs()) {
    const std::string_view id = run.progress().session_id();
    if (id.empty() || id == successor.id()) continue;
    ABSL_ASSIGN_OR_RETURN(const std::optional<api::Session> earlier,
                          LoadSession(call, successor.account_id(), id));
    if (!earlier) continue;
    ABSL_RETURN_IF_ERROR(MoveClaims(
        call, *earlier, successor,
        LastRun(launch).has_move() ? "its launch ran out of quota" : "its launch was retried"));
  }
  return absl::OkStatus();
}

// Only the worker's own computer speaks for its session.
absl::Status FollowSession(Call& call, const LaunchEvent& event) {
  const api::Launch& launch = event.launch;
  const api::LaunchRun& run = LastRun(launch);
  if (call.caller().machine_id != run.machine_id()) return absl::OkStatus();
  if (event.change == LaunchChange::kStarted && !launch.item().empty() &&
      !launch.branch().empty()) {
    ABSL_RETURN_IF_ERROR(SetItemBranch(call, launch.item(), launch.branch()));
  }
  if (event.change == LaunchChange::kBound) {
    ABSL_ASSIGN_OR_RETURN(const api::Session session, Observe(call, launch, /*ended=*/false));
    return InheritClaims(call, launch, session);
  }
  if (event.change == LaunchChange::kFinished && run.progress().has_process() &&
      !run.progress().session_id().empty()) {
    return Observe(call, launch, /*ended=*/true).status();
  }
  return absl::OkStatus();
}

absl::Status RecordEvent(Call& call, const LaunchEvent& event) {
  const api::LaunchRun& run = LastRun(event.launch);
  const std::string_view code = run.progress().failure().code();
  std::string_view name;
  switch (event.change) {
    case LaunchChange::kQueued:
      name = run.kind() == "wake" ? "WakeQueued"
             : run.has_move()     ? "LaunchOutOfQuota"
                                  : "LaunchAssigned";
      break;
    case LaunchChange::kStarted:
      name = "LaunchStarted";
      break;
    case LaunchChange::kBound:
      name = "LaunchBound";
      break;
    case LaunchChange::kLost:
      name = "LaunchOutcomeUnknown";
      break;
    case LaunchChange::kFinished:
      name = "LaunchFinished";
      break;
  }
  const bool outcome =
      event.change == LaunchChange::kFinished || event.change == LaunchChange::kLost;
  std::string summary = absl::StrCat(run.kind(), " ", ShortLaunchId(event.launch.id()), ": ",
                                     run.selection().surface(), " on ", run.machine_name());
  if (outcome) absl::StrAppend(&summary, ", ", code.empty() ? run.state() : code);
  const std::string_view session_id = run.progress().session_id();
  return AppendEvent(call,
                     {.name = name,
                      .severity = outcome && !code.empty() ? Severity::kWarn : Severity::kStatus,
                      .summary = summary,
                      .project_id = event.launch.project_id(),
                      .session_id = session_id,
                      .item = event.launch.item(),
                      .account_id = session_id.empty() ? event.account_id : event.host_account_id});
}

absl::Status OnLaunchChanged(Call& call, const LaunchEvent& event) {
  ABSL_RETURN_IF_ERROR(FollowSession(call, event));
  return RecordEvent(call, event);
}

const Registered<LaunchListener> kListener({.changed = &OnLaunchChanged, .order = -2});

}  // namespace

absl::StatusOr<api::Item> ItemToLaunch(Call& call, std::string_view ref,
                                       const api::Launch& launch) {
  ABSL_ASSIGN_OR_RETURN(api::Item item, ResolveItem(call, ref));
  ABSL_RETURN_IF_ERROR(CheckStartable(item));
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Launch> open, OpenLaunches(call, item.project_id()));
  if (const auto other = std::ranges::find(open, item.ref(), &api::Launch::item);
      other != open.end()) {
    const std::string_view id = ShortLaunchId(other->id());
    return Refusal("item_already_launched",
                   absl::StrCat("Launch ", id, " is already working on ", item.ref(), "."),
                   absl::StrCat("Wait for it, or stop it with `yoke launch cancel ", id, "`."),
                   absl::StatusCode::kAlreadyExists);
  }
  if (item.has_claim() && !HadSession(launch, item.claim().session_id())) {
    const api::Claim& claim = item.claim();
    return Refusal("already_claimed",
                   absl::StrCat(item.ref(), " is held by ", claim.account(),
                                claim.session_id().empty() ? "" : ", in session ",
                                claim.session_id(), ", so a worker could not claim it."),
                   absl::StrCat("Free it with `yoke claims work release --item ", item.ref(), "`."),
                   absl::StatusCode::kAlreadyExists);
  }
  return item;
}

std::string ItemTask(const api::Item& item, std::string_view instructions, bool in_place) {
  std::string task = absl::Substitute(
      "You are an unattended worker, and your item is $0.\n"
      "First run `yoke claims work acquire --item $0`; if that is refused, stop.\n"
      "When the work is complete, $1run `yoke items update $0 --status done`.\n"
      "If you cannot finish, say why with `yoke say --steering TEXT`.\n\n# $0: $2\n",
      item.ref(), in_place ? "" : "commit it on the current branch and ", item.title());
  for (const std::string_view part : {std::string_view(item.body()), instructions}) {
    if (!part.empty()) absl::StrAppend(&task, "\n", part, "\n");
  }
  return task;
}

}  // namespace yoke
