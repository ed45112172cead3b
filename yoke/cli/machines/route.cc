#include "yoke/cli/machines/route.h"

#include "absl/status/status_macros.h"
#include "yoke/config/routing/routing.h"
#include "yoke/daemon/heartbeat/this_machine.h"

namespace yoke {

absl::Status ReportThisMachine(Context& context) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  return EnsureHeartbeat(*config, *client);
}

absl::Status PrepareRoute(Context& context, api::RouteFlags& flags) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  *flags.mutable_routing() = RoutingTableOf(config->document);
  return ReportThisMachine(context);
}

}  // namespace yoke
