// Made-up fleets, for tests and benchmarks.

#ifndef YOKE_ROUTING_SAMPLE_FLEET_H_
#define YOKE_ROUTING_SAMPLE_FLEET_H_

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "routing/availability.h"
#include "routing/machine.h"
#include "routing/meter.h"
#include "routing/policy.h"
#include "routing/surface.h"

namespace yoke::routing {

inline constexpr absl::Time kSampleNow = absl::FromUnixSeconds(1'800'000'000);

// The example in docs/routing.md.
inline Policy SamplePolicy() {
  Policy policy;
  policy[*FindSurface("cursor-cli")] = {.tier1 = "cursor-grok-4.6-high",
                                        .tier2 = "cursor-grok-4.6-medium",
                                        .excluded = {"cursor-auto"},
                                        .fallbacks = {"claude-opus-5-thinking-high"}};
  policy[*FindSurface("claude-cli")] = {"claude-opus-5", "claude-sonnet-5", Tier::kTier2};
  policy[*FindSurface("codex-cli")] = {"gpt-6-astra", "gpt-5.6-terra", Tier::kTier2};
  return policy;
}

// Machines that differ in their lists, defaults, meters, accounts, load and health.
class FleetSampler {
 public:
  explicit FleetSampler(uint32_t seed) : random_(seed) {}

  size_t Below(size_t limit) { return random_() % limit; }
  bool OneIn(size_t count) { return Below(count) == 0; }

  // The models that a surface may list. Those of SamplePolicy() come first.
  static std::vector<ModelEntry> Catalogue(const Surface& surface, size_t count) {
    std::vector<ModelEntry> models;
    if (surface.has_family_aliases) {
      models = {{.model = "default", .resolved_model = "claude-opus-5", .is_default = true},
                {.model = "opus[1m]", .resolved_model = "claude-opus-5[1m]"},
                {.model = "sonnet", .resolved_model = "claude-sonnet-5"}};
    } else if (!surface.effort_in_token()) {
      models = {{.model = "gpt-6-astra", .efforts = {"low", "high", "ultra"}, .is_default = true},
                {.model = "gpt-5.6-terra", .efforts = {"low", "high"}}};
    } else {
      models = {{.model = "auto", .is_default = true},
                {.model = "cursor-grok-4.6-high"},
                {.model = "cursor-grok-4.6-medium"},
                {.model = "claude-opus-5-thinking-high", .description = "Opus 5 1M"}};
    }
    for (size_t i = 0; models.size() < count; ++i) {
      models.push_back(
          {.model = surface.effort_in_token()
                        ? absl::StrCat("model-", i / 4, "-", surface.efforts[2 + i % 4])
                        : absl::StrCat(surface.model_prefixes[0], i)});
    }
    return models;
  }

  // Each lists about `models` models on the surface with effort variants, and a dozen elsewhere.
  // A meter is spent once in `spent_one_in`.
  std::vector<Machine> Machines(size_t count, size_t models, size_t spent_one_in = 10) {
    std::vector<Machine> machines(count);
    for (size_t i = 0; i < count; ++i) {
      const std::string id = absl::StrCat(absl::Hex(random_()), "-", i);
      machines[i] = {.id = id,
                     .name = "host-" + id,
                     .projects = {OneIn(20) ? "other" : "shop"},
                     .max_lanes = 8,
                     .live_lanes = static_cast<int32_t>(Below(9)),
                     .seen_at = kSampleNow - absl::Seconds(Below(190)),
                     .borrowed = OneIn(5)};
    }
    for (const Surface& surface : kSurfaces) {
      const size_t listed = surface.effort_in_token() ? models : 12;
      const std::vector<ModelEntry> catalogue = Catalogue(surface, listed + listed / 9);
      for (Machine& machine : machines) {
        machine.surfaces.push_back(Reading(surface, catalogue, count, spent_one_in));
      }
    }
    return machines;
  }

 private:
  SurfaceReading Reading(const Surface& surface, const std::vector<ModelEntry>& catalogue,
                         size_t machines, size_t spent_one_in) {
    SurfaceReading reading = {
        .surface = std::string(surface.id),
        .version = OneIn(30) ? "" : "1",
        .sign_in = OneIn(30) ? SignIn::kSignedOut : SignIn::kSignedIn,
        .billing = OneIn(20) ? Billing::kApiKey : Billing::kPlan,
        .vendor_account = OneIn(2) ? "" : absl::StrCat(Below(machines)),
        .listing = {.status = OneIn(20) ? Availability::kUnknown : Availability::kOk,
                    .partial = surface.has_family_aliases},
        .meter = {.status = OneIn(10) ? Availability::kStale : Availability::kOk,
                  .observed_at = kSampleNow - absl::Seconds(Below(330))}};
    if (OneIn(2)) reading.defaults.model = catalogue[Below(8)].model;
    if (OneIn(3) && !surface.effort_in_token()) reading.defaults.effort = OneIn(2) ? "low" : "high";
    for (const ModelEntry& model : catalogue) {
      if (!OneIn(10) && CarriesData(reading.listing.status))
        reading.listing.models.push_back(model);
    }
    const bool pooled = !surface.own_pool.empty();
    for (const auto& [scope, minutes] :
         {std::pair(surface.own_pool, 300), {surface.other_pool, 10080}}) {
      reading.meter.windows.push_back({std::string(pooled ? scope : kEveryModel), minutes,
                                       OneIn(spent_one_in) ? 100 : Below(100),
                                       kSampleNow + absl::Minutes(Below(minutes))});
    }
    return reading;
  }

  std::mt19937 random_;
};

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_SAMPLE_FLEET_H_
