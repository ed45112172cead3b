// A routing decision, from messages to a message.

#ifndef YOKE_RELAY_FLEET_ROUTE_H_
#define YOKE_RELAY_FLEET_ROUTE_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "relay/fleet/fleet.pb.h"
#include "routing/request.h"

namespace yoke {
namespace routing {
class Fleet;
}  // namespace routing

struct RouteOptions {
  std::string_view project_id;    // Empty: any machine will do.
  std::string_view home_machine;  // The id of the one that asks.
  absl::Time now;
  // Lists every candidate and the steps, rather than the first kShownCandidates and no steps.
  bool explain = false;
};
inline constexpr int kShownCandidates = 20;

absl::StatusOr<routing::Request> ParseRouteRequest(const fleet::RouteRequest& request);

// A request that cannot be placed, or is ill-formed, gives a decision that is not launchable.
fleet::Decision Route(const routing::Fleet& machines, const fleet::RoutingTable& table,
                      const fleet::RouteRequest& request, const RouteOptions& options);

// OK if the decision is launchable.
absl::Status RefusalOf(const fleet::Decision& decision);

}  // namespace yoke

#endif  // YOKE_RELAY_FLEET_ROUTE_H_
