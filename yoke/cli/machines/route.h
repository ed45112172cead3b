// What a command does before it asks where work should go.

#ifndef YOKE_CLI_MACHINES_ROUTE_H_
#define YOKE_CLI_MACHINES_ROUTE_H_

#include "absl/status/status.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/cli/context.h"

namespace yoke {

// Makes sure that the store has a recent heartbeat of this machine, probing the agents if need be.
absl::Status ReportThisMachine(Context& context);

// ReportThisMachine(), and adds this machine's session_model_routing to the flags.
absl::Status PrepareRoute(Context& context, api::RouteFlags& flags);

}  // namespace yoke

#endif  // YOKE_CLI_MACHINES_ROUTE_H_
