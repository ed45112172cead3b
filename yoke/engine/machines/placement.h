// Where work goes, among the machines that the caller may use.

#ifndef YOKE_ENGINE_MACHINES_PLACEMENT_H_
#define YOKE_ENGINE_MACHINES_PLACEMENT_H_

#include "absl/status/statusor.h"
#include "relay/fleet/fleet.pb.h"
#include "relay/fleet/route.h"  // IWYU pragma: export, for RefusalOf().
#include "yoke/api/machines/machines.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// It writes nothing. Work that can go nowhere is not an error here: the decision is then not
// launchable, and has the refusal and, if an empty pool will reset, `retry_at`.
absl::StatusOr<fleet::Decision> PlaceWork(Call& call, const api::RouteFlags& flags,
                                          bool explain = false);

// The same among the caller's own machines, for work that takes a conversation or files along.
absl::StatusOr<fleet::Decision> PlaceOnOwnMachines(Call& call, const api::RouteFlags& flags);

}  // namespace yoke

#endif  // YOKE_ENGINE_MACHINES_PLACEMENT_H_
