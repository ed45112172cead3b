// Makes up a trace.

#ifndef YOKE_ROUTE_GENERATE_H_
#define YOKE_ROUTE_GENERATE_H_

#include <span>

#include "relay/fleet/fleet.pb.h"
#include "yoke/api/machines/trace.pb.h"

namespace yoke {

struct TraceShape {
  int seed = 1;
  int machines = 4;
  int days = 14;
  int launches = 2000;
};

// Machines with a plan on every surface, two to a vendor account, and work that comes mostly by
// day. No model list is known, so any model runs. A tier1 model of any of `tables` costs three
// times as much as the others, under every policy.
api::Trace GenerateTrace(const TraceShape& shape, std::span<const fleet::RoutingTable> tables);

}  // namespace yoke

#endif  // YOKE_ROUTE_GENERATE_H_
