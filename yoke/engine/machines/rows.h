// Reading the machines that the caller may use: the caller's own, and those granted by others.

#ifndef YOKE_ENGINE_MACHINES_ROWS_H_
#define YOKE_ENGINE_MACHINES_ROWS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/registry.h"  // IWYU pragma: export
#include "relay/fleet/fleet.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

struct MachineKey {
  std::string id;
  std::string owner;  // An account's id.
  std::string name;
  int64_t revision = 0;  // Changes with anything else about the machine.
};

// In no order. Each id is there once.
absl::StatusOr<std::vector<MachineKey>> UsableMachines(Call& call);

// By id, name or the start of an id. Refuses with `machine_not_found` or `relay_ambiguous`.
absl::StatusOr<MachineKey> ResolveMachine(Call& call, std::string_view reference);

// A listing comes with its models only where `with_models` says so. `live_lanes` is not set.
absl::StatusOr<std::vector<fleet::Machine>> LoadMachines(
    Call& call, std::span<const MachineKey> keys,
    absl::FunctionRef<bool(const std::string& id, const fleet::SurfaceReading&)> with_models);

// The number of workers that hold a lane, by machine id, whoever launched them.
using LiveLanes = absl::flat_hash_map<std::string, int>;

// A domain that starts workers defines a Registered<LaneCounter>.
struct LaneCounter {
  absl::StatusOr<LiveLanes> (*count)(Call&);
};

absl::StatusOr<LiveLanes> CountLiveLanes(Call& call);

}  // namespace yoke

#endif  // YOKE_ENGINE_MACHINES_ROWS_H_
