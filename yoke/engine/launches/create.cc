#include "yoke/engine/launches/create.h"

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/launcher/ids.h"
#include "yoke/engine/launches/coordination.h"
#include "yoke/engine/launches/lifecycle.h"
#include "yoke/engine/launches/records.h"
#include "yoke/engine/machines/placement.h"
#include "yoke/engine/machines/rows.h"
#include "yoke/engine/projects/projects.h"

namespace yoke {
namespace {

constexpr size_t kMaxTaskBytes = size_t{1} << 20;
constexpr size_t kMaxWordBytes = 256;

absl::Status CheckRequest(const api::CreateLaunchRequest& request) {
  if (absl::StripAsciiWhitespace(request.task()).empty() && request.item().empty()) {
    return UsageError("The task is missing.", "Give it as an argument, with --stdin or as --item.");
  }
  if (request.task().size() > kMaxTaskBytes) {
    return Refusal("task_too_large", "A task holds at most 1 MiB.",
                   "Commit the material to the repository, and name its file in the task.",
                   absl::StatusCode::kInvalidArgument);
  }
  if (request.task().find('\0') != std::string::npos ||
      ValidUtf8(request.task()) != request.task()) {
    return Refusal("task_not_text", "The task is not UTF-8 text.", "Save it as UTF-8.",
                   absl::StatusCode::kInvalidArgument);
  }
  if (request.idempotency_key().size() > kMaxWordBytes || request.base().size() > kMaxWordBytes) {
    return UsageError("The key or the base is too long.", "Keep each within 256 bytes.");
  }
  if (request.in_place() && !request.base().empty()) {
    return UsageError("--base starts a branch, and --in-place makes none.", "Leave one out.");
  }
  return absl::OkStatus();
}

// Of what was typed: neither the routing table nor the folder makes a request another one.
std::string RequestHash(api::CreateLaunchRequest request) {
  request.clear_wait();
  request.clear_checkout();
  request.clear_checkout_project_id();
  request.mutable_route()->clear_routing();
  return Sha256Hex(request.SerializeAsString());
}

absl::StatusOr<std::optional<api::Launch>> Repeated(Call& call, std::string_view key,
                                                    std::string_view hash) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<SqlRow> first,
                        call.db().QueryRow("SELECT launch_id, request_hash FROM launch_tasks "
                                           "WHERE account_id = ? AND idempotency_key = ?",
                                           {call.caller().account_id, key}));
  if (!first) return std::nullopt;
  if (first->Text(1) != hash) {
    return Refusal("idempotency_conflict",
                   absl::StrCat("That key was used for a different request, launch ",
                                ShortLaunchId(first->Text(0)), "."),
                   "Use a new --idempotency-key.", absl::StatusCode::kAlreadyExists);
  }
  ABSL_ASSIGN_OR_RETURN(LaunchRecord record, FindLaunch(call, first->Text(0)));
  return std::move(record.launch);
}

absl::StatusOr<fleet::Decision> Place(Call& call, const api::RouteFlags& flags) {
  ABSL_ASSIGN_OR_RETURN(fleet::Decision decision, PlaceWork(call, flags));
  if (!decision.launchable()) return RefusalOf(decision);
  return decision;
}

absl::StatusOr<api::Launch> Assign(Call& call, LaunchRecord& record, std::string_view kind,
                                   const fleet::Decision& decision, std::string_view task) {
  ApplyDecision(AddRun(record.launch, NewUuid(), kind, call.now()), decision);
  record.host_account_id = decision.machine_owner();
  launcher::Start start;
  start.set_task(task);
  ABSL_RETURN_IF_ERROR(QueueRun(call, record, std::move(start)));
  return std::move(record.launch);
}

absl::StatusOr<LiveLanes> CountOpenLaunches(Call& call) {
  LiveLanes lanes;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      "SELECT machine_id, COUNT(*) FROM launches WHERE ended = 0 AND "
      "state <> 'waiting' AND (state <> 'assigned' OR deadline > ?) GROUP BY machine_id",
      {call.now()}, [&](const SqlRow& row) {
        lanes[row.Text(0)] = static_cast<int>(row.Int(1));
        return absl::OkStatus();
      }));
  return lanes;
}

const Registered<LaneCounter> kLanes({&CountOpenLaunches});

}  // namespace

absl::StatusOr<api::Launch> CreateLaunch(Call& call, const api::CreateLaunchRequest& request) {
  ABSL_RETURN_IF_ERROR(CheckRequest(request));
  const std::string hash = RequestHash(request);
  std::optional<std::string_view> key;
  if (!request.idempotency_key().empty()) {
    key = request.idempotency_key();
    ABSL_ASSIGN_OR_RETURN(std::optional<api::Launch> first, Repeated(call, *key, hash));
    if (first) return *std::move(first);
  }

  LaunchRecord record{.account_id = call.caller().account_id};
  api::Launch& launch = record.launch;
  launch.set_id(NewUuid());
  *launch.mutable_created_at() = ToTimestamp(call.now());
  std::string task(request.task());
  std::string branch = "yoke/";
  if (request.item().empty()) {
    ABSL_ASSIGN_OR_RETURN(const api::Project project,
                          ResolveProject(call, request.route().project()));
    launch.set_project_id(project.id());
    launch.set_title(Ellipsize(OneLine(Utf8Prefix(absl::StripAsciiWhitespace(task), 1000)), 100));
  } else {
    ABSL_ASSIGN_OR_RETURN(const api::Item item, ItemToLaunch(call, request.item(), launch));
    launch.set_project_id(item.project_id());
    launch.set_item(item.ref());
    launch.set_title(Ellipsize(item.title(), 100));
    task = ItemTask(item, task, request.in_place());
    absl::StrAppend(&branch, absl::AsciiStrToLower(item.ref()), "-");
  }
  if (!request.in_place()) launch.set_branch(absl::StrCat(branch, ShortLaunchId(launch.id())));
  launch.set_base(request.base());

  api::RouteFlags flags = request.route();
  flags.set_project(launch.project_id());
  // In place means in the caller's own checkout, unless another machine is named.
  const bool in_checkout = request.checkout_project_id() == launch.project_id();
  if (request.in_place() && flags.machine().empty() && in_checkout) {
    flags.set_machine(call.caller().machine_id);
  }
  ABSL_ASSIGN_OR_RETURN(const fleet::Decision decision, Place(call, flags));
  *launch.mutable_request() = decision.request();
  launch.mutable_request()->set_machine(request.route().machine());
  if (in_checkout && decision.machine_id() == call.caller().machine_id) {
    launch.set_checkout(request.checkout());
  }
  ABSL_RETURN_IF_ERROR(StoreTask(call, launch.id(), {task, flags.routing()}, key, hash));
  return Assign(call, record, "launch", decision, task);
}

absl::StatusOr<api::Launch> RetryLaunch(Call& call, const api::RetryLaunchRequest& request) {
  ABSL_ASSIGN_OR_RETURN(LaunchRecord record, FindLaunch(call, request.launch()));
  api::Launch& launch = record.launch;
  const std::string_view id = ShortLaunchId(launch.id());
  if (launch.state() == launch_state::kOutcomeUnknown) {
    return Refusal("reconcile_required", "That launch's worker may still be running.",
                   launch.failure().recovery_hint());
  }
  const bool waiting = launch.state() == launch_state::kWaiting;
  if (!waiting && !launch.handoff_id().empty()) {
    return Refusal("invalid_state", "That launch is a handoff's run, and is not run again.",
                   absl::StrCat("See how to go on: yield show ", id));
  }
  if (!waiting && launch.state() != launch_state::kFailed &&
      launch.state() != launch_state::kExpired) {
    return Refusal(
        "invalid_state",
        absl::StrCat("Only a failed, expired or waiting launch can be retried; the state of ", id,
                     " is ", launch.state(), "."),
        "To run the task once more, use `yoke launch create`.");
  }
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> task,
      call.db().QueryRow(
          "UPDATE launch_tasks SET routing = ? WHERE launch_id = ? AND account_id = ? "
          "RETURNING task",
          {Blob{request.routing().SerializeAsString()}, launch.id(), call.caller().account_id}));
  if (!task) {
    return Refusal("launch_access_denied", "Someone else created that launch.",
                   "Ask them to retry it.", absl::StatusCode::kPermissionDenied);
  }
  if (waiting) {  // Its relay looks again, with the fallbacks that are configured now.
    LastRun(launch).mutable_move()->clear_stays_because();
    call.Notify(JobsTopic(launch.machine_id()));
    ABSL_RETURN_IF_ERROR(SaveLaunch(call, record));
    return std::move(launch);
  }
  if (!launch.item().empty())
    ABSL_RETURN_IF_ERROR(ItemToLaunch(call, launch.item(), launch).status());

  api::RouteFlags flags = FlagsOf(launch);
  *flags.mutable_routing() = request.routing();
  // Work that was begun is not left behind.
  if (launch.changes().file_count() > 0 || launch.branch().empty()) {
    flags.set_machine(launch.machine_id());
  }
  ABSL_ASSIGN_OR_RETURN(const fleet::Decision decision, Place(call, flags));
  if (decision.machine_id() != launch.machine_id()) {
    launch.clear_checkout();
    launch.clear_directory();
  }
  return Assign(call, record, "retry", decision, task->Text(0));
}

}  // namespace yoke
