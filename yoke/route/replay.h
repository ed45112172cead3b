// Plays a trace against a routing policy.
//
// The simulation keeps one meter for each vendor account. Placed work adds its cost to the windows
// that apply to its model, windows start again when they reset, and every meter is read again each
// four minutes, as a relay would.

#ifndef YOKE_ROUTE_REPLAY_H_
#define YOKE_ROUTE_REPLAY_H_

#include "relay/fleet/fleet.pb.h"
#include "yoke/api/machines/trace.pb.h"

namespace yoke {

// The events must be in order of time. Only `decisions_per_second` differs between runs.
api::ReplayResult Replay(const api::Trace& trace, const fleet::RoutingTable& table);

}  // namespace yoke

#endif  // YOKE_ROUTE_REPLAY_H_
