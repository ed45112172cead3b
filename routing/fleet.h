// The machines that work may go to, laid out so that a decision is one pass over small records.

#ifndef YOKE_ROUTING_FLEET_H_
#define YOKE_ROUTING_FLEET_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "routing/availability.h"
#include "routing/machine.h"
#include "routing/machine_name.h"
#include "routing/model_index.h"
#include "routing/quota_pool.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke::routing {

// Machines are numbered in order of arrival. Const methods may run side by side; a change
// invalidates every Decision made before it.
class Fleet {
 public:
  static constexpr int32_t kNoLimit = std::numeric_limits<int32_t>::max();

  struct Host {
    Millis live_until = 0;
    int32_t live_lanes = 0;
    int32_t max_lanes = kNoLimit;
    bool borrowed = false;
  };

  // One surface of one machine.
  struct Seat {
    uint32_t account = 0;
    uint32_t default_family = ModelIndex::kNoFamily;  // That of the machine's default model.
    // Equal on seats that resolve a family alike: [0] if no model is asked for, [1] if one is.
    std::array<uint32_t, 2> profile = {};
    bool installed = false;
    bool below_floor = false;
    bool complete = false;
    SignIn sign_in = SignIn::kUnknown;
    Billing billing = Billing::kUnknown;
  };

  Fleet() = default;
  explicit Fleet(std::vector<Machine> machines) { Update(std::move(machines)); }
  Fleet(Fleet&&) = default;
  Fleet& operator=(Fleet&&) = default;

  // Adds machines, or replaces those with the same ids. A listing whose digest has not changed
  // may come without its models.
  void Update(std::vector<Machine> machines) {
    absl::flat_hash_set<uint32_t> changed;
    for (Machine& machine : machines) Put(std::move(machine), changed);
    for (const uint32_t account : changed) {
      quotas_[account] = Quota();
      const Surface& surface = *accounts_[account].surface;
      for (const uint32_t member : accounts_[account].members) {
        quotas_[account].Add(reading(member, surface).meter, scopes_);
        quotas_[account].Add(reading(member, surface).worker_meter, scopes_);
      }
    }
  }

  void SetLiveLanes(uint32_t machine, int32_t lanes) {
    hosts_[machine].live_lanes = machines_[machine].live_lanes = lanes;
  }

  uint32_t size() const { return machines_.size(); }

  // These come without their models, which are in models().
  const Machine& machine(uint32_t number) const { return machines_[number]; }
  const SurfaceReading& reading(uint32_t machine, const Surface& surface) const {
    return machines_[machine].surfaces[SurfaceIndex(surface)];
  }

  std::span<const Host> hosts() const { return hosts_; }
  std::span<const Seat> seats(const Surface& surface) const {
    return seats_[SurfaceIndex(surface)];
  }
  const ModelIndex& models(const Surface& surface) const { return models_[SurfaceIndex(surface)]; }
  const Quota& quota(const Seat& seat) const { return quotas_[seat.account]; }

  // The machines with a checkout of the project, in order.
  std::span<const uint32_t> Checkouts(std::string_view project) const {
    const auto found = checkouts_.find(project);
    if (found == checkouts_.end()) return {};
    return found->second;
  }

  std::optional<uint32_t> FindId(std::string_view id) const {
    const auto found = numbers_.find(id);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  absl::StatusOr<size_t> Find(std::string_view name) const { return FindMachine(machines_, name); }

 private:
  struct Account {
    const Surface* surface;
    absl::flat_hash_set<uint32_t> members;
  };

  void Put(Machine machine, absl::flat_hash_set<uint32_t>& changed) {
    const auto [place, is_new] = numbers_.try_emplace(machine.id, size());
    const uint32_t number = place->second;
    if (is_new) {
      machines_.emplace_back().surfaces.resize(kSurfaces.size());
      hosts_.emplace_back();
      for (std::vector<Seat>& seats : seats_) seats.emplace_back();
    }
    hosts_[number] = {.live_until = absl::ToUnixMillis(machine.live_until()),
                      .live_lanes = machine.live_lanes,
                      .max_lanes = machine.max_lanes.value_or(kNoLimit),
                      .borrowed = machine.borrowed};
    if (machine.projects != machines_[number].projects) PutProjects(number, machine.projects);

    std::vector<SurfaceReading> readings(kSurfaces.size());
    for (SurfaceReading& reading : machine.surfaces) {
      const Surface* surface = FindSurface(reading.surface);
      if (surface != nullptr) readings[SurfaceIndex(*surface)] = std::move(reading);
    }
    for (const Surface& surface : kSurfaces) {
      Seat& seat = seats_[SurfaceIndex(surface)][number];
      SurfaceReading& reading = readings[SurfaceIndex(surface)];
      if (!is_new) {
        accounts_[seat.account].members.erase(number);
        changed.insert(seat.account);
      }
      seat = MakeSeat(surface, number, reading);
      accounts_[seat.account].members.insert(number);
      changed.insert(seat.account);
    }
    machine.surfaces = std::move(readings);
    machines_[number] = std::move(machine);
  }

  void PutProjects(uint32_t number, const std::vector<std::string>& projects) {
    for (const std::string& project : machines_[number].projects) {
      std::erase(checkouts_[project], number);
    }
    for (const std::string& project : projects) {
      std::vector<uint32_t>& machines = checkouts_[project];
      const auto place = std::ranges::lower_bound(machines, number);
      if (place == machines.end() || *place != number) machines.insert(place, number);
    }
  }

  // Moves the reading's models into the index.
  Seat MakeSeat(const Surface& surface, uint32_t number, SurfaceReading& now) {
    ModelIndex& models = models_[SurfaceIndex(surface)];
    Listing& listing = now.listing;
    if (!CarriesData(listing.status)) listing = {.status = listing.status};
    if (listing.digest.empty() || listing.digest != reading(number, surface).listing.digest) {
      models.Put(surface, number, listing.models);
    }
    listing.models = std::vector<ModelEntry>();

    const bool shared = !now.vendor_account.empty();
    const auto [account, is_new] = account_ids_.try_emplace(
        std::tuple(&surface, now.vendor_account, shared ? 0 : number), accounts_.size());
    if (is_new) {
      accounts_.push_back({.surface = &surface});
      quotas_.emplace_back();
    }
    const Selector preferred = TryParseSelector(surface, now.defaults.model).value_or(Selector{});
    const auto profile = [&](const std::string& model) {
      return profiles_
          .try_emplace(
              std::tuple(model, now.defaults.effort, preferred.context_tokens, listing.complete()),
              profiles_.size())
          .first->second;
    };
    return {.account = account->second,
            .default_family = models.FamilyOn(surface, preferred.model, number),
            .profile = {profile(now.defaults.model), profile("")},
            .installed = !now.version.empty(),
            .below_floor = now.version_below_floor,
            .complete = listing.complete(),
            .sign_in = now.sign_in,
            .billing = now.billing};
  }

  std::vector<Machine> machines_;
  std::vector<Host> hosts_;
  std::array<std::vector<Seat>, kSurfaces.size()> seats_;
  std::array<ModelIndex, kSurfaces.size()> models_;
  absl::flat_hash_map<std::string, uint32_t> numbers_;
  absl::flat_hash_map<std::string, std::vector<uint32_t>> checkouts_;
  absl::flat_hash_map<std::tuple<std::string, std::string, int32_t, bool>, uint32_t> profiles_;

  absl::flat_hash_map<std::tuple<const Surface*, std::string, uint32_t>, uint32_t> account_ids_;
  std::vector<Account> accounts_;
  std::vector<Quota> quotas_;  // By account.
  Scopes scopes_;
};

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_FLEET_H_
