// Whether and where work goes on after a usage limit. Pure.

#ifndef YOKE_ENGINE_LAUNCHES_FAILOVER_POLICY_H_
#define YOKE_ENGINE_LAUNCHES_FAILOVER_POLICY_H_

#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "relay/fleet/fleet.pb.h"
#include "yoke/api/launches/launches.pb.h"

namespace yoke {

// Failovers in a row, whether they moved or waited.
inline constexpr int kMaxFailovers = 8;

int FailoversInARow(const api::Launch& launch);

// The last run was stopped by a usage limit, and by nobody.
bool RanOutOfQuota(const api::LaunchRun& run);

// The last run was to bring the work to another machine, and it is certain that no worker started.
bool FailedToArrive(const api::LaunchRun& run);

// Where the last run has left the work.
api::LaunchOrigin OriginOf(const api::Launch& launch);

// Without the fallbacks to agents that cannot be restricted.
fleet::RoutingTable RestrictedRouting(fleet::RoutingTable routing);

// What to ask routing for a launch that waits: the model that it began with, and its fallbacks.
api::RouteFlags FailoverFlags(const api::Launch& launch, const fleet::RoutingTable& routing);

// When a decision may be acted on. A meter can show room where the vendor has just said no.
absl::Time NotBefore(const api::LaunchOrigin& origin, const fleet::Decision& decision);

// Whether a refused decision may turn out otherwise by itself.
bool WaitingHelps(const fleet::Decision& decision);

// See LaunchMove.kind.
std::string_view MoveKind(const api::LaunchOrigin& origin, const fleet::Decision& decision);

// See LaunchMove.reason. `move` has its kind, unless it waits.
std::string MoveReason(const api::LaunchMove& move, const fleet::Decision& decision);

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_FAILOVER_POLICY_H_
