#include "yoke/cli/machines/route.h"

#include "absl/status/status_macros.h"
#include "yoke/config/routing/routing.h"

namespace yoke {

absl::Status ReportThisMachine(Context& context) { return context.client().status(); }

absl::Status PrepareRoute(Context& context, api::RouteFlags& flags) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  *flags.mutable_routing() = RoutingTableOf(config->document);
  return ReportThisMachine(context);
}

}  // namespace yoke
