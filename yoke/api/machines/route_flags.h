// Between the flags of a launch and the raw request that its decision records.

#ifndef YOKE_API_MACHINES_ROUTE_FLAGS_H_
#define YOKE_API_MACHINES_ROUTE_FLAGS_H_

#include "relay/fleet/fleet.pb.h"
#include "yoke/api/machines/machines.pb.h"

namespace yoke {

inline fleet::RouteRequest RouteRequestOf(const api::RouteFlags& flags) {
  fleet::RouteRequest request;
  request.set_surface(flags.surface());
  request.set_model(flags.model());
  request.set_reasoning_effort(flags.reasoning_effort());
  request.set_context_window(flags.context_window());
  request.set_work_kind(flags.work_kind());
  request.set_steering(flags.steering());
  request.set_machine(flags.machine());
  request.set_allow_fallback(flags.allow_fallback());
  return request;
}

}  // namespace yoke

#endif  // YOKE_API_MACHINES_ROUTE_FLAGS_H_
