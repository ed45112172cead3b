// yoke launch create, list, get, logs, cancel, retry and reconcile.

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/ids.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/items/merges.h"
#include "yoke/cli/launches/follow.h"
#include "yoke/cli/launches/render.h"
#include "yoke/cli/machines/route.h"
#include "yoke/daemon/control.h"
#include "yoke/engine/launches/lifecycle.h"

namespace yoke {
namespace {

// Shows the last run's progress on stderr. A launch that does not succeed is a refusal.
absl::StatusOr<api::Launch> Await(Context& context, api::Launch launch) {
  const std::string id(ShortLaunchId(launch.id()));
  FollowOptions options{.first_run = launch.runs_size() - 1, .log_is_optional = true};
  if (!context.json()) {
    context.err().Line(absl::StrCat("Launch ", id, ": ", DescribeRun(LastRun(launch))),
                       Style::kBold);
    context.err().Flush();
    options.log = [&](std::string_view text) { context.err().Write(text, Style::kDim).Flush(); };
  }
  ABSL_ASSIGN_OR_RETURN(launch, FollowLaunch(context, std::move(launch), options));
  if (launch.state() == launch_state::kSucceeded) return launch;
  launcher::Failure failure = launch.failure();
  failure.set_message(absl::StrCat("Launch ", id, ": ", failure.message()));
  return RefusalOf(failure);
}

// Work is placed only on a machine whose relay listens, and this one's starts on demand.
absl::Status PrepareToPlace(Context& context, api::RouteFlags& route) {
  ABSL_RETURN_IF_ERROR(context.client().status());
  ABSL_RETURN_IF_ERROR(StartRelay().status());
  return PrepareRoute(context, route);
}

absl::StatusOr<api::Launch> Create(Context& context, const api::CreateLaunchRequest& typed) {
  api::CreateLaunchRequest request = typed;
  ABSL_RETURN_IF_ERROR(PrepareToPlace(context, *request.mutable_route()));
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  if (const RegisteredCheckout* here = config->CheckoutAt(CurrentDirectory())) {
    const std::optional<Checkout> checkout = FindCheckout(CurrentDirectory());
    if (checkout) request.set_checkout(checkout->root);
    request.set_checkout_project_id(here->project_id);
  }
  if (!request.item().empty()) ABSL_RETURN_IF_ERROR(RecordMerges(context, request.item()));
  ABSL_ASSIGN_OR_RETURN(api::Launch launch, context.Call<api::Launch>("launches.create", request));
  return request.wait() ? Await(context, std::move(launch)) : launch;
}

absl::StatusOr<api::Launch> Retry(Context& context, const api::RetryLaunchRequest& typed) {
  api::RetryLaunchRequest request = typed;
  api::RouteFlags route;
  ABSL_RETURN_IF_ERROR(PrepareToPlace(context, route));
  *request.mutable_routing() = route.routing();
  ABSL_ASSIGN_OR_RETURN(api::Launch launch, context.Call<api::Launch>("launches.retry", request));
  return request.wait() ? Await(context, std::move(launch)) : launch;
}

absl::StatusOr<api::Launch> Get(Context& context, const api::GetLaunchRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Launch launch, FetchLaunch(context, request.launch()));
  return request.wait() ? Await(context, std::move(launch)) : launch;
}

absl::StatusOr<api::Launch> Cancel(Context& context, const api::CancelLaunchRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Launch launch, context.Call<api::Launch>("launches.cancel", request));
  return FollowLaunch(context, std::move(launch), {.deadline = absl::Now() + absl::Seconds(15)});
}

absl::StatusOr<api::LaunchLogs> Logs(Context& context, const api::LaunchLogsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Launch launch, FetchLaunch(context, request.launch()));
  api::LaunchLogs logs;
  const auto show = [&](std::string_view text) {
    if (context.json()) {
      logs.mutable_text()->append(text);
    } else {
      context.out().Raw(text).Flush();
    }
  };
  ABSL_RETURN_IF_ERROR(
      FollowLaunch(context, std::move(launch),
                   {.deadline = request.follow() ? absl::InfiniteFuture() : absl::InfinitePast(),
                    .log = show,
                    .raw = request.raw()})
          .status());
  return logs;
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke session-control launch create",
                        "Route a task and start a worker on it", &Create, &RenderLaunch)
        .Alias("yoke launch create"),
    CliCommand::Calling<api::ListLaunchesRequest, api::LaunchList>(
        "yoke session-control launch list", "List launches, newest first", "launches.list",
        &RenderLaunches)
        .Alias("yoke launch list"),
    CliCommand::Running("yoke session-control launch get",
                        "Show what was asked, what was served and the branch to review", &Get,
                        &RenderLaunch)
        .Alias("yoke launch get"),
    CliCommand::Running("yoke session-control launch logs", "Show what a worker said and did",
                        &Logs, [](const api::LaunchLogs&, Terminal&) {})
        .Alias("yoke launch logs"),
    CliCommand::Running("yoke session-control launch cancel", "Stop a worker, keeping its files",
                        &Cancel, &RenderLaunch)
        .Alias("yoke launch cancel"),
    CliCommand::Running("yoke session-control launch retry",
                        "Run a failed, expired or waiting launch again", &Retry, &RenderLaunch)
        .Alias("yoke launch retry"),
    CliCommand::Calling<api::ReconcileLaunchRequest, api::Launch>(
        "yoke session-control launch reconcile", "Settle a launch whose relay went silent",
        "launches.reconcile", &RenderLaunch)
        .Alias("yoke launch reconcile"),
});

}  // namespace
}  // namespace yoke
