// How many workers a computer takes at once.

#ifndef YOKE_RELAY_HEARTBEAT_CAPACITY_H_
#define YOKE_RELAY_HEARTBEAT_CAPACITY_H_

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/resources/resources.h"
#include "relay/fleet/fleet.pb.h"

namespace yoke {

// Without a configured number, a lane for each 512 MiB after keeping half the memory, at most
// 12 GiB, for the computer's own user.
inline fleet::Capacity CapacityOf(const SystemResources& system, std::optional<int> configured) {
  const int64_t kept = std::min(system.total_memory_bytes / 2, int64_t{12} << 30);
  const auto lanes = static_cast<int>((system.total_memory_bytes - kept) >> 29);
  fleet::Capacity capacity;
  capacity.set_max_worker_lanes(configured.value_or(std::max(lanes, 1)));
  capacity.set_cap_source(configured ? "settings.max_worker_lanes" : "memory");
  capacity.set_core_count(system.cores);
  capacity.set_total_memory_bytes(system.total_memory_bytes);
  capacity.set_free_memory_bytes(system.available_memory_bytes);
  capacity.set_load_average_1m(system.load_average);
  return capacity;
}

}  // namespace yoke

#endif  // YOKE_RELAY_HEARTBEAT_CAPACITY_H_
