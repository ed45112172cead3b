// The keys of config.json that routing reads: preferred_session_models,
// preferred_session_reasoning_efforts and session_model_routing. Linking this registers them.

#ifndef YOKE_CONFIG_ROUTING_ROUTING_H_
#define YOKE_CONFIG_ROUTING_ROUTING_H_

#include <string_view>

#include "base/json.h"
#include "relay/fleet/fleet.pb.h"

namespace yoke {

// `document` is the whole file, which ValidateConfig() has accepted.
fleet::SurfaceDefaults SurfaceDefaultsOf(const Json& document, std::string_view surface);
fleet::RoutingTable RoutingTableOf(const Json& document);

}  // namespace yoke

#endif  // YOKE_CONFIG_ROUTING_ROUTING_H_
