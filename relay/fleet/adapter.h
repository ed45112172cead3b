// Between the messages of fleet.proto and the plain structs of routing/. A state that this version
// does not know reads as unknown.

#ifndef YOKE_RELAY_FLEET_ADAPTER_H_
#define YOKE_RELAY_FLEET_ADAPTER_H_

#include <string>

#include "base/timestamp.h"  // IWYU pragma: export
#include "relay/fleet/fleet.pb.h"
#include "routing/availability.h"
#include "routing/machine.h"
#include "routing/meter.h"
#include "routing/policy.h"

namespace yoke {

routing::Listing FromMessage(const fleet::ModelListing& message);
fleet::ModelListing ToMessage(const routing::Listing& listing);

routing::Meter FromMessage(const fleet::Meter& message);
fleet::Meter ToMessage(const routing::Meter& meter);

// The struct leaves out what routing does not use, such as memory and load.
routing::Machine FromMessage(const fleet::Machine& message);
fleet::Machine ToMessage(const routing::Machine& machine);

routing::Policy FromMessage(const fleet::RoutingTable& message);
fleet::RoutingTable ToMessage(const routing::Policy& policy);

// routing::MergeListing() and routing::MergeMeter(), on messages.
fleet::ModelListing MergeListing(const fleet::ModelListing& before,
                                 const fleet::ModelListing& probe);
fleet::Meter MergeMeter(const fleet::Meter& before, const fleet::Meter& probe);

// Equal for listings with the same models, whatever their status and age. Empty for none.
std::string ModelsDigest(const fleet::ModelListing& listing);

}  // namespace yoke

#endif  // YOKE_RELAY_FLEET_ADAPTER_H_
