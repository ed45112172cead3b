#include "absl/status/status_macros.h"
#include "relay/fleet/route.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/machines/route.h"
#include "yoke/route/render.h"

namespace yoke {
namespace {

absl::StatusOr<fleet::Decision> Preview(Context& context, const api::PreviewRequest& flags) {
  api::PreviewRequest request = flags;
  ABSL_RETURN_IF_ERROR(PrepareRoute(context, *request.mutable_route()));
  ABSL_ASSIGN_OR_RETURN(fleet::Decision decision,
                        context.Call<fleet::Decision>("launches.preview", request));
  if (decision.launchable()) return decision;
  if (!context.json() || request.explain()) RenderDecision(decision, context.out());
  return RefusalOf(decision);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke session-control launch preview",
                        "Show where a launch would run, on which model, and why", &Preview,
                        &RenderDecision)
        .Alias("yoke launch preview"),
});

}  // namespace
}  // namespace yoke
