// Work items, shared by a project's members.

#ifndef YOKE_ENGINE_ITEMS_ITEMS_H_
#define YOKE_ENGINE_ITEMS_ITEMS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "yoke/api/items/items.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// The whole item, by PREFIX-N in any letter case, in one of the caller's projects. Refuses with
// `item_ref_unresolved`.
absl::StatusOr<api::Item> ResolveItem(Call& call, std::string_view ref);

// Why no work should start on it: `item_closed`, `item_frozen`, `item_blocked` or `item_waiting`.
// It does not look at the claim. Merges count once recorded: see yoke/cli/items/merges.h.
absl::Status CheckStartable(const api::Item& item);

// Names the branch that holds the item's work. Its dependants then wait for the merge.
absl::Status SetItemBranch(Call& call, std::string_view ref, std::string_view branch);

// The function frontier.list.
absl::StatusOr<api::Frontier> ListFrontier(Call& call, const api::FrontierRequest& request);

}  // namespace yoke

#endif  // YOKE_ENGINE_ITEMS_ITEMS_H_
