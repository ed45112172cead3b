// What a launch means for items, sessions, claims and events.

#ifndef YOKE_ENGINE_LAUNCHES_COORDINATION_H_
#define YOKE_ENGINE_LAUNCHES_COORDINATION_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "yoke/api/items/items.pb.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// The item, if work on it may start and nobody but `launch` has it or is about to.
absl::StatusOr<api::Item> ItemToLaunch(Call& call, std::string_view ref, const api::Launch& launch);

// What a worker that is given the item is told.
std::string ItemTask(const api::Item& item, std::string_view instructions, bool in_place);

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_COORDINATION_H_
