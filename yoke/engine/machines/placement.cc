#include "yoke/engine/machines/placement.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/synchronization/mutex.h"
#include "relay/fleet/adapter.h"
#include "routing/fleet.h"
#include "routing/surface.h"
#include "yoke/api/machines/route_flags.h"
#include "yoke/engine/machines/rows.h"
#include "yoke/engine/projects/projects.h"

namespace yoke {
namespace {

constexpr size_t kMaxCachedAccounts = 256;
constexpr size_t kBatch = 100;  // Bounds the model lists that are in memory at once.

// The index of one account's machines. A revision is random, so one that was rolled back, or
// written by another replica, can never be taken for another.
class CachedFleet {
 public:
  absl::StatusOr<fleet::Decision> Place(Call& call, const std::vector<MachineKey>& keys,
                                        const LiveLanes& lanes, const api::RouteFlags& flags,
                                        const RouteOptions& options) {
    const absl::MutexLock lock(mutex_);
    ABSL_RETURN_IF_ERROR(CatchUp(call, keys));
    for (uint32_t machine = 0; machine < fleet_.size(); ++machine) {
      const auto found = lanes.find(fleet_.machine(machine).id);
      fleet_.SetLiveLanes(machine, found == lanes.end() ? 0 : found->second);
    }
    return Route(fleet_, flags.routing(), RouteRequestOf(flags), options);
  }

 private:
  absl::Status CatchUp(Call& call, const std::vector<MachineKey>& keys) {
    const size_t kept = std::ranges::count_if(
        keys, [&](const MachineKey& key) { return revisions_.contains(key.id); });
    if (kept < revisions_.size()) {  // A machine was forgotten, or its grant withdrawn.
      fleet_ = routing::Fleet();
      revisions_.clear();
    }
    std::vector<MachineKey> changed;
    for (const MachineKey& key : keys) {
      const auto known = revisions_.find(key.id);
      if (known == revisions_.end() || known->second != key.revision) changed.push_back(key);
    }
    for (size_t first = 0; first < changed.size(); first += kBatch) {
      const auto batch =
          std::span(changed).subspan(first, std::min(kBatch, changed.size() - first));
      ABSL_ASSIGN_OR_RETURN(
          const std::vector<fleet::Machine> messages,
          LoadMachines(call, batch, [&](const std::string& id, const fleet::SurfaceReading& now) {
            return !HasModels(id, now);
          }));
      std::vector<routing::Machine> machines;
      machines.reserve(messages.size());
      for (const fleet::Machine& message : messages) machines.push_back(FromMessage(message));
      fleet_.Update(std::move(machines));
      for (const MachineKey& key : batch) revisions_[key.id] = key.revision;
    }
    return absl::OkStatus();
  }

  bool HasModels(const std::string& id, const fleet::SurfaceReading& reading) const {
    const std::optional<uint32_t> machine = fleet_.FindId(id);
    const routing::Surface* surface = routing::FindSurface(reading.surface());
    return surface == nullptr || (machine && fleet_.reading(*machine, *surface).listing.digest ==
                                                 reading.listing().digest());
  }

  absl::Mutex mutex_;
  routing::Fleet fleet_;
  absl::flat_hash_map<std::string, int64_t> revisions_;
};

std::shared_ptr<CachedFleet> FleetOf(const std::string& account_id) {
  struct Cache {
    absl::Mutex mutex;
    absl::flat_hash_map<std::string, std::shared_ptr<CachedFleet>> fleets;
  };
  static absl::NoDestructor<Cache> cache;
  const absl::MutexLock lock(cache->mutex);
  if (const auto found = cache->fleets.find(account_id); found != cache->fleets.end()) {
    return found->second;
  }
  if (cache->fleets.size() >= kMaxCachedAccounts) cache->fleets.erase(cache->fleets.begin());
  return cache->fleets[account_id] = std::make_shared<CachedFleet>();
}

absl::StatusOr<fleet::Decision> PlaceAmong(Call& call, const std::vector<MachineKey>& keys,
                                           const api::RouteFlags& flags, bool explain) {
  api::Project project;
  if (!flags.project().empty()) {
    ABSL_ASSIGN_OR_RETURN(project, ResolveProject(call, flags.project()));
  }
  ABSL_ASSIGN_OR_RETURN(const LiveLanes lanes, CountLiveLanes(call));
  ABSL_ASSIGN_OR_RETURN(fleet::Decision decision,
                        FleetOf(call.caller().account_id)
                            ->Place(call, keys, lanes, flags,
                                    {.project_id = project.id(),
                                     .home_machine = call.caller().machine_id,
                                     .now = call.now(),
                                     .explain = explain}));
  const auto chosen = std::ranges::find(keys, decision.machine_id(), &MachineKey::id);
  if (chosen != keys.end()) decision.set_machine_owner(chosen->owner);
  return decision;
}

}  // namespace

absl::StatusOr<fleet::Decision> PlaceWork(Call& call, const api::RouteFlags& flags, bool explain) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<MachineKey> keys, UsableMachines(call));
  return PlaceAmong(call, keys, flags, explain);
}

absl::StatusOr<fleet::Decision> PlaceOnOwnMachines(Call& call, const api::RouteFlags& flags) {
  ABSL_ASSIGN_OR_RETURN(std::vector<MachineKey> keys, UsableMachines(call));
  std::erase_if(keys, [&](const MachineKey& key) { return key.owner != call.caller().account_id; });
  return PlaceAmong(call, keys, flags, /*explain=*/false);
}

}  // namespace yoke
