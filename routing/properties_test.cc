// What must hold for any fleet, policy and request. Each check works from the machines' own
// records, not from the index.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "routing/explain.h"
#include "routing/placement.h"
#include "routing/sample_fleet.h"

namespace yoke::routing {
namespace {

constexpr uint32_t kCases = 600;

struct Case {
  explicit Case(uint32_t seed) : random(seed) {
    machines = random.Machines(1 + random.Below(4), 9, 1 + random.Below(3));
    policy = random.OneIn(4) ? Policy() : SamplePolicy();
    for (const Surface& surface : kSurfaces) {
      if (random.OneIn(2)) policy[surface].excluded.push_back(AnyModel(surface));
      const Surface& other = kSurfaces[random.Below(kSurfaces.size())];
      policy[surface].fallbacks.push_back(absl::StrCat(other.id, ":", AnyModel(other)));
    }
    const Surface& surface = kSurfaces[random.Below(kSurfaces.size())];
    request = {.surface = random.OneIn(4) ? nullptr : &surface,
               .model = random.OneIn(3) ? std::string(BareModel(surface, AnyModel(surface))) : "",
               .effort = random.OneIn(5) ? "high" : "",
               .steering = random.OneIn(3),
               .allow_fallback = random.OneIn(2),
               .project = "shop"};
    if (surface.effort_in_token() && random.OneIn(8)) request.model = "grok-4.6";
  }

  std::string AnyModel(const Surface& surface) {
    return FleetSampler::Catalogue(surface, 6)[random.Below(6)].model;
  }

  const SurfaceReading& Original(const Decision& decision, const Candidate& candidate) const {
    return machines[candidate.machine].surfaces[SurfaceIndex(decision.surface(candidate))];
  }

  std::string Story(const Fleet& fleet) const {
    const Decision decision = Decide(fleet, policy, request, kSampleNow);
    return absl::StrJoin(Explain(decision, RankedCandidates(decision)), "\n") +
           FormatRefusal(decision.refusal);
  }

  FleetSampler random;
  std::vector<Machine> machines;
  Policy policy;
  Request request;
};

TEST(Properties, AnExcludedModelIsNeverChosen) {
  int checked = 0;
  for (uint32_t seed = 0; seed < kCases; ++seed) {
    const Case c(seed);
    const Fleet fleet(c.machines);
    const Decision decision = Decide(fleet, c.policy, c.request, kSampleNow);
    if (decision.chosen == nullptr) continue;
    const Surface& surface = decision.surface(*decision.chosen);
    const auto served = [&](std::string_view name) {
      for (const ModelEntry& entry : c.Original(decision, *decision.chosen).listing.models) {
        if (name.empty() ? entry.is_default : SameModel(surface, entry.model, name)) {
          name = entry.resolved_model.empty() ? entry.model : entry.resolved_model;
          break;
        }
      }
      return CanonicalModel(surface, name);
    };
    for (const std::string& excluded : c.policy[surface].excluded) {
      EXPECT_NE(served(excluded), served(decision.selection(*decision.chosen).selector.model))
          << seed;
      ++checked;
    }
  }
  EXPECT_GT(checked, 100);
}

TEST(Properties, NoFallbackWithoutAConfirmedEmptyPool) {
  int fallbacks = 0;
  for (uint32_t seed = 0; seed < kCases; ++seed) {
    const Case c(seed);
    const Fleet fleet(c.machines);
    const Decision decision = Decide(fleet, c.policy, c.request, kSampleNow);
    if (decision.chosen == nullptr || !decision.is_fallback(*decision.chosen)) continue;
    ++fallbacks;
    const Surface& home = *decision.rounds[decision.chosen->round].fallback_of;
    int empty = 0;
    for (const Candidate& candidate : decision.candidates) {
      if (decision.is_fallback(candidate) || &decision.surface(candidate) != &home ||
          candidate.verdict <= Verdict::kApiKey) {
        continue;
      }
      const SurfaceReading& own = c.Original(decision, candidate);
      bool confirmed = false;
      for (const Machine& machine : c.machines) {
        const SurfaceReading& seen = machine.surfaces[SurfaceIndex(home)];
        if (&seen != &own &&
            (own.vendor_account.empty() || own.vendor_account != seen.vendor_account)) {
          continue;
        }
        for (const Window& window : seen.meter.windows) {
          confirmed |=
              seen.meter.status == Availability::kOk && window.used_percent >= 100 &&
              seen.meter.observed_at >= kSampleNow - absl::Minutes(5) &&
              window.resets_at > kSampleNow &&
              ScopeApplies(home, window.scope, decision.selection(candidate).expected_model);
        }
      }
      EXPECT_TRUE(confirmed) << seed;
      ++empty;
    }
    EXPECT_GT(empty, 0) << seed;
  }
  EXPECT_GT(fallbacks, 10);
}

TEST(Properties, NeitherOrderNorHistoryChangesADecision) {
  for (uint32_t seed = 0; seed < kCases; ++seed) {
    Case c(seed);
    const std::string expected = c.Story(Fleet(c.machines));
    std::ranges::shuffle(c.machines, std::mt19937(seed));
    std::vector<Machine> earlier = c.random.Machines(c.machines.size(), 9);
    for (size_t i = 0; i < earlier.size(); ++i) earlier[i].id = c.machines[i].id;
    Fleet fleet(earlier);
    for (const Machine& machine : c.machines) fleet.Update({machine});
    ASSERT_EQ(c.Story(fleet), expected) << seed;
  }
}

TEST(Properties, TheIndexResolvesAsTheWholeListWould) {
  for (uint32_t seed = 0; seed < kCases; ++seed) {
    const Case c(seed);
    const Fleet fleet(c.machines);
    const Decision decision = Decide(fleet, c.policy, c.request, kSampleNow);
    for (const Candidate& candidate : decision.candidates) {
      if (candidate.verdict < Verdict::kSelectionRefused) continue;
      const Surface& surface = decision.surface(candidate);
      const SurfaceReading& reading = c.Original(decision, candidate);
      std::vector<const ModelEntry*> all;
      all.reserve(reading.listing.models.size());
      for (const ModelEntry& entry : reading.listing.models) all.push_back(&entry);
      const Selection plain =
          Resolve(surface, c.policy[surface], decision.rounds[candidate.round].ask,
                  {&reading.defaults, reading.listing.complete(), all});
      const Selection& indexed = decision.selection(candidate);
      ASSERT_EQ(indexed.fault, plain.fault) << seed;
      ASSERT_EQ(indexed.selector, plain.selector) << seed;
      ASSERT_EQ(indexed.expected_model, plain.expected_model) << seed;
    }
  }
}

}  // namespace
}  // namespace yoke::routing
