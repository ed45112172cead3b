#include "yoke/engine/launches/failover.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/timestamp.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/ids.h"
#include "yoke/engine/events/events.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/launches/failover_policy.h"
#include "yoke/engine/launches/lifecycle.h"
#include "yoke/engine/launches/listener.h"
#include "yoke/engine/launches/records.h"
#include "yoke/engine/machines/placement.h"

namespace yoke {
namespace {

constexpr absl::Duration kLookAgain = absl::Seconds(15);
constexpr absl::Duration kNoDeadline = absl::Hours(24 * 3650);
constexpr int kMaxConversationParts = 1024;
constexpr std::string_view kGoOn =
    "A usage limit interrupted your work. Carry on from where it stopped. Your files, committed "
    "or not, are in the current folder, and any claim that you held is still yours.";

absl::Status Tell(Call& call, const LaunchRecord& record, InboxPost::Level level,
                  std::string_view text) {
  const std::string_view id = ShortLaunchId(record.launch.id());
  return PostToInbox(call, {.account_id = record.account_id,
                            .key = absl::StrCat("launch:", record.launch.id()),
                            .kind = "failover",
                            .level = level,
                            .text = absl::StrCat("Launch ", id, ": ", text),
                            .command = absl::StrCat("yoke launch get ", id)});
}

absl::Status DropConversation(Call& call, std::string_view launch_id) {
  return call.db().Exec("DELETE FROM launch_conversations WHERE launch_id = ?", {launch_id});
}

std::string_view WhyItStays(const LaunchRecord& record) {
  const api::Launch& launch = record.launch;
  if (record.account_id != record.host_account_id) return "That machine is someone else's.";
  if (!launch.request().machine().empty()) return "It was launched with --machine.";
  if (launch.branch().empty() && launch.handoff_id().empty()) return "It works in place.";
  return "";
}

absl::Status GiveUp(Call& call, LaunchRecord& record, const absl::Status& why) {
  api::LaunchRun& run = LastRun(record.launch);
  run.mutable_move()->clear_resumes_at();
  run.mutable_move()->set_reason(why.message());
  launcher::Failure failure = FailureOf(why);
  if (failure.code() == kQuotaExhaustedCode) failure.set_code("failover_refused");
  EndRun(run, launch_state::kFailed, failure, call.now());
  if (record.launch.handoff_id().empty()) {
    ABSL_RETURN_IF_ERROR(Tell(call, record, InboxPost::Level::kResult, why.message()));
  }
  return SaveLaunch(call, record);
}

absl::Status BeginWaiting(Call& call, LaunchRecord& record) {
  api::Launch& launch = record.launch;
  const api::LaunchRun last = LastRun(launch);
  api::LaunchMove move;
  api::LaunchOrigin& origin = *move.mutable_origin();
  if (RanOutOfQuota(last)) {
    origin = OriginOf(launch);
    *origin.mutable_stopped_at() = ToTimestamp(call.now());
  } else {
    origin = last.move().origin();
    move.set_stays_because(absl::StrCat("It did not start on ", last.machine_name(), ". ",
                                        last.progress().failure().message()));
    launch.set_checkout(origin.checkout());
    launch.set_directory(origin.directory());
    launch.set_branch(origin.branch());
    launch.set_generation(origin.generation());
  }
  move.set_reason(MoveReason(move, fleet::Decision()));
  api::LaunchRun& run = AddRun(launch, NewUuid(), "failover", call.now());
  run.set_state(launch_state::kWaiting);
  run.set_machine_id(origin.machine_id());
  run.set_machine_name(origin.machine_name());
  *run.mutable_selection() = origin.selection();
  run.set_billing(last.billing());
  run.mutable_progress()->set_session_id(origin.session_id());
  *run.mutable_move() = move;
  record.deadline = call.now() + kNoDeadline;
  call.Notify(JobsTopic(origin.machine_id()));
  ABSL_RETURN_IF_ERROR(SaveLaunch(call, record));
  if (FailoversInARow(launch) <= kMaxFailovers) return absl::OkStatus();
  return GiveUp(call, record,
                Refusal("failovers_spent",
                        absl::StrCat("The work is unfinished after ", kMaxFailovers,
                                     " failovers, and is kept in ", origin.directory(), " on ",
                                     origin.machine_name(), "."),
                        absl::StrCat("When there is quota again: `yoke launch retry ",
                                     ShortLaunchId(launch.id()), "`.")));
}

absl::Status OnLaunchChanged(Call& call, const LaunchEvent& event) {
  const api::LaunchRun& run = LastRun(event.launch);
  const bool finished = event.change == LaunchChange::kFinished;
  if (run.has_move() && (finished || event.change == LaunchChange::kStarted)) {
    ABSL_RETURN_IF_ERROR(DropConversation(call, event.launch.id()));
  }
  if (!finished || !(RanOutOfQuota(run) || FailedToArrive(run))) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(std::optional<LaunchRecord> record,
                        SelectLaunch(call, "id = ?", {event.launch.id()}));
  return record ? BeginWaiting(call, *record) : absl::OkStatus();
}

const Registered<LaunchListener> kListener({.changed = &OnLaunchChanged, .order = -1});

absl::Status AskToPack(Call& call, LaunchRecord& record) {
  api::LaunchMove& move = *LastRun(record.launch).mutable_move();
  const api::LaunchOrigin& origin = move.origin();
  launcher::Job job;
  job.set_id(NewUuid());
  job.set_launch_id(record.launch.id());
  launcher::Pack& pack = *job.mutable_pack();
  pack.set_directory(origin.directory());
  pack.set_checkout(origin.checkout());
  pack.set_surface(origin.selection().surface());
  pack.set_session_id(origin.session_id());
  *pack.mutable_since() = record.launch.created_at();
  move.set_pack_job_id(job.id());
  return QueueJob(call, record.account_id, origin.machine_id(), job);
}

// A machine that has had the launch before keeps that folder and branch as they were.
void LeaveMachine(api::Launch& launch, std::string_view destination) {
  launch.clear_checkout();
  launch.clear_directory();
  if (std::ranges::count(launch.runs(), destination, &api::LaunchRun::machine_id) == 0) return;
  const std::string stem(
      absl::StripSuffix(launch.branch(), absl::StrCat("-", launch.generation())));
  launch.set_generation(launch.revision());
  if (!stem.empty()) launch.set_branch(absl::StrCat(stem, "-", launch.generation()));
}

absl::Status Resume(Call& call, LaunchRecord& record, const fleet::Decision& decision,
                    const LaunchTask& task, const launcher::Parcel* parcel) {
  api::Launch& launch = record.launch;
  api::LaunchRun& run = LastRun(launch);
  api::LaunchMove& move = *run.mutable_move();
  const api::LaunchOrigin& origin = move.origin();
  move.set_kind(MoveKind(origin, decision));
  move.set_reason(MoveReason(move, decision));

  launcher::Start start;
  start.set_task(kGoOn);
  start.set_base_commit(origin.base_commit());
  const bool leaves = decision.machine_id() != origin.machine_id();
  if (!leaves && decision.selection().surface() == origin.selection().surface() &&
      !origin.session_id().empty()) {
    start.set_resume_session_id(origin.session_id());
  } else {
    run.clear_progress();
    launcher::Arrival& arrival = *start.mutable_arrival();
    arrival.set_surface(origin.selection().surface());
    arrival.set_session_id(origin.session_id());
    arrival.set_directory(origin.directory());
    arrival.set_first_task(task.text);
  }
  if (leaves) {
    *start.mutable_arrival()->mutable_parcel() = *parcel;
    if (parcel->left_out_files() > 0) {
      absl::StrAppend(move.mutable_reason(), " ", parcel->left_out_files(),
                      " of its paths could not be copied, and are only in ", origin.directory(),
                      ".");
    }
    LeaveMachine(launch, decision.machine_id());
  }
  ApplyDecision(run, decision);
  if (launch.request().model().empty() && run.selection().model_source() == "explicit request") {
    run.mutable_selection()->set_model_source("as before the failover");
  }
  run.set_state(launch_state::kAssigned);
  *run.mutable_created_at() = ToTimestamp(call.now());
  ABSL_RETURN_IF_ERROR(Tell(call, record, InboxPost::Level::kNote, move.reason()));
  const std::string summary =
      absl::StrCat("failover ", ShortLaunchId(launch.id()), ": ", move.kind(), ", ",
                   run.selection().surface(), " on ", run.machine_name());
  ABSL_RETURN_IF_ERROR(AppendEvent(call, {.name = "LaunchFailedOver",
                                          .severity = Severity::kStatus,
                                          .summary = summary,
                                          .project_id = launch.project_id(),
                                          .item = launch.item(),
                                          .account_id = record.account_id}));
  return QueueRun(call, record, std::move(start));
}

absl::StatusOr<bool> IsStillGranted(Call& call, const LaunchRecord& record) {
  if (record.account_id == record.host_account_id) return true;
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> grant,
      call.db().QueryRow(
          "SELECT 1 FROM machine_grants WHERE machine_id = ? AND account_id = ? AND grantee_id = ?",
          {record.launch.machine_id(), record.host_account_id, record.account_id}));
  return grant.has_value();
}

// `stored` is its move as it was stored. `parcel` is null unless one has just been made.
absl::Status Place(Call& call, LaunchRecord& record, const api::LaunchMove& stored,
                   const launcher::Parcel* parcel) {
  ABSL_ASSIGN_OR_RETURN(const bool granted, IsStillGranted(call, record));
  if (!granted) {
    return GiveUp(call, record,
                  Refusal("machine_access_denied", "The grant of its machine was withdrawn.",
                          "Ask its owner to grant you the machine, then retry."));
  }
  api::LaunchMove& move = *LastRun(record.launch).mutable_move();
  if (move.stays_because().empty()) move.set_stays_because(WhyItStays(record));
  move.clear_resumes_at();
  ABSL_ASSIGN_OR_RETURN(const LaunchTask task, LoadTask(call, record.launch.id()));
  const absl::StatusOr<fleet::Decision> decision =
      PlaceOnOwnMachines(call, FailoverFlags(record.launch, task.routing));
  ABSL_RETURN_IF_ERROR(call.db().status());
  if (!decision.ok()) return GiveUp(call, record, decision.status());

  if (!decision->launchable()) {
    if (!WaitingHelps(*decision)) return GiveUp(call, record, RefusalOf(*decision));
    if (decision->has_retry_at()) *move.mutable_resumes_at() = decision->retry_at();
  } else if (const absl::Time time = NotBefore(move.origin(), *decision); time > call.now()) {
    *move.mutable_resumes_at() = ToTimestamp(time);
  } else if (parcel != nullptr || decision->machine_id() == move.origin().machine_id()) {
    return Resume(call, record, *decision, task, parcel);
  } else {
    ABSL_RETURN_IF_ERROR(AskToPack(call, record));
  }
  move.set_reason(MoveReason(move, *decision));
  if (move.SerializeAsString() == stored.SerializeAsString()) return absl::OkStatus();
  if (move.pack_job_id().empty()) {
    ABSL_RETURN_IF_ERROR(DropConversation(call, record.launch.id()));
    ABSL_RETURN_IF_ERROR(Tell(call, record, InboxPost::Level::kNote, move.reason()));
  }
  return SaveLaunch(call, record);
}

absl::StatusOr<std::vector<LaunchRecord>> WaitingHere(Call& call) {
  return SelectLaunches(
      call,
      "machine_id = ? AND ended = 0 AND state = ? AND host_account_id = ? ORDER BY created_at",
      {call.caller().machine_id, launch_state::kWaiting, call.caller().account_id});
}

absl::Status NotMoving() {
  return Refusal("launch_not_moving", "That launch is not on its way to another machine.",
                 "See `yoke launch list`.", absl::StatusCode::kNotFound);
}

}  // namespace

absl::StatusOr<absl::Duration> PlaceWaitingLaunches(Call& call) {
  ABSL_ASSIGN_OR_RETURN(std::vector<LaunchRecord> records, WaitingHere(call));
  absl::Duration next = records.empty() ? absl::InfiniteDuration() : kLookAgain;
  for (LaunchRecord& record : records) {
    const api::LaunchMove& move = LastRun(record.launch).move();
    if (move.pack_job_id().empty()) {
      ABSL_RETURN_IF_ERROR(Place(call, record, api::LaunchMove(move), nullptr));
    }
    if (move.has_resumes_at()) next = std::min(next, FromTimestamp(move.resumes_at()) - call.now());
  }
  return std::max(next, absl::Milliseconds(100));
}

absl::Status ReceiveParcel(Call& call, const launcher::Report& report) {
  ABSL_ASSIGN_OR_RETURN(std::vector<LaunchRecord> records, WaitingHere(call));
  for (LaunchRecord& record : records) {
    api::LaunchMove& move = *LastRun(record.launch).mutable_move();
    if (move.pack_job_id() != report.job_id()) continue;
    const api::LaunchMove stored = move;
    move.clear_pack_job_id();
    const bool packed = !report.progress().has_failure();
    if (!packed) move.set_stays_because(report.progress().failure().message());
    call.Notify(JobsTopic(call.caller().machine_id));
    return Place(call, record, stored, packed ? &report.parcel() : nullptr);
  }
  return absl::OkStatus();
}

absl::StatusOr<api::Empty> PutConversationPart(Call& call, const api::ConversationPart& part) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<LaunchRecord> records, WaitingHere(call));
  if (std::ranges::none_of(records, [&](const LaunchRecord& record) {
        return record.launch.id() == part.launch_id() &&
               !LastRun(record.launch).move().pack_job_id().empty();
      })) {
    return NotMoving();
  }
  if (part.part() < 0 || part.part() >= kMaxConversationParts) {
    return Refusal("conversation_too_large", "Its conversation is larger than 2 GiB.",
                   "Continue it on the same machine.", absl::StatusCode::kInvalidArgument);
  }
  ABSL_RETURN_IF_ERROR(
      call.db().Exec("INSERT INTO launch_conversations VALUES (?, ?, ?, ?) "
                     "ON CONFLICT (launch_id, part) DO UPDATE SET data = excluded.data",
                     {part.launch_id(), call.caller().account_id, part.part(), Blob{part.data()}}));
  return api::Empty();
}

absl::StatusOr<api::ConversationPart> GetConversationPart(Call& call,
                                                          const api::ConversationPart& which) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> row,
      call.db().QueryRow("SELECT data FROM launch_conversations WHERE launch_id = ? AND account_id "
                         "= ? AND part = ?",
                         {which.launch_id(), call.caller().account_id, which.part()}));
  if (!row) return NotMoving();
  api::ConversationPart part = which;
  part.set_data(row->Text(0));
  return part;
}

}  // namespace yoke
