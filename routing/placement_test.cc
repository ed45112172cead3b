#include "routing/placement.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "routing/explain.h"
#include "routing/sample_fleet.h"

namespace yoke::routing {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kClaude = 0, kCodex = 1, kCursor = 2;

Meter Used(double percent, const char* scope = "all", int resets_in = 300) {
  return {.status = Availability::kOk,
          .observed_at = kSampleNow,
          .windows = {{scope, 300, percent, kSampleNow + absl::Minutes(resets_in)}}};
}

class Placement : public testing::Test {
 protected:
  Placement() {
    machines_.reserve(4);
    Add("a");
  }

  Machine& Add(const char* id) {
    Machine& machine = machines_.emplace_back(Machine{.id = id, .projects = {"shop"}});
    for (const Surface& surface : kSurfaces) {
      machine.surfaces.push_back({.surface = std::string(surface.id),
                                  .version = "1",
                                  .sign_in = SignIn::kSignedIn,
                                  .billing = Billing::kPlan,
                                  .listing = {.status = Availability::kOk,
                                              .models = FleetSampler::Catalogue(surface, 0),
                                              .partial = surface.has_family_aliases}});
    }
    return machine;
  }

  SurfaceReading& On(int machine, int surface) { return machines_[machine].surfaces[surface]; }

  // The machine and the CLI's arguments, or the refusal's code.
  std::string Go(const RawRequest& raw) {
    Request request = *ParseRequest(raw);
    request.project = "shop";
    request.home_machine = home_;
    const Fleet fleet(machines_);
    const Decision decision = Decide(fleet, policy_, request, kSampleNow);
    steps_ = absl::StrJoin(Explain(decision, RankedCandidates(decision)), "\n");
    refusal_ = FormatRefusal(decision.refusal);
    retry_at_ = decision.retry_at;
    if (decision.chosen == nullptr) {
      EXPECT_NE(RecoveryHint(decision.refusal), "");
      return RefusalCode(decision.refusal);
    }
    const Candidate& chosen = *decision.chosen;
    const Selection& selection = decision.selection(chosen);
    sources_.clear();
    for (Source source :
         {selection.model_source, selection.effort_source, selection.context_source}) {
      sources_.push_back(SourceName(source, decision.rounds[chosen.round].owner(source)));
    }
    auto words = SelectorArguments(decision.surface(chosen), selection.selector);
    words.insert(words.begin(),
                 absl::StrCat(decision.machine(chosen).id, "/", decision.surface(chosen).harness));
    return absl::StrJoin(words, " ");
  }

  std::vector<Machine> machines_;
  Policy policy_;
  std::string home_, steps_, refusal_;
  std::vector<std::string> sources_;
  std::optional<absl::Time> retry_at_;
};

TEST_F(Placement, EachKnobResolvesAlone) {
  EXPECT_EQ(Go({"claude"}), "a/claude");
  EXPECT_THAT(sources_, testing::Each("vendor default"));
  On(0, kClaude).defaults = {"claude-opus-4-8[1m]", "max"};
  EXPECT_EQ(Go({"claude"}), "a/claude --model claude-opus-4-8[1m] --effort max");
  EXPECT_EQ(Go({"claude", "", "low"}), "a/claude --model claude-opus-4-8[1m] --effort low");
  EXPECT_EQ(Go({"claude", "sonnet"}), "a/claude --model sonnet[1m] --effort max");
  EXPECT_THAT(sources_,
              ElementsAre("explicit request", "preferred_session_reasoning_efforts.claude-cli",
                          "preferred_session_models.claude-cli"));
}

TEST_F(Placement, DefaultsAreThoseOfTheMachineThatRuns) {
  Add("b");
  home_ = "a";
  On(0, kCodex).defaults = {"gpt-6-astra", "ultra"};
  On(1, kCodex).defaults = {"gpt-5.6-terra", ""};
  EXPECT_EQ(Go({.surface = "codex", .machine = "b"}), "b/codex --model gpt-5.6-terra");
}

TEST_F(Placement, TiersFollowTheWorkUnlessTheSurfaceIsReserved) {
  policy_ = SamplePolicy();
  On(0, kClaude).defaults.model = "haiku";
  EXPECT_EQ(Go({"cursor"}), "a/cursor --model cursor-grok-4.6-high");
  EXPECT_EQ(Go({.surface = "cursor", .work_kind = "difficult"}),
            "a/cursor --model cursor-grok-4.6-high");
  EXPECT_EQ(Go({.surface = "cursor", .work_kind = "simple"}),
            "a/cursor --model cursor-grok-4.6-medium");
  EXPECT_EQ(Go({.surface = "claude", .work_kind = "difficult"}),
            "a/claude --model claude-sonnet-5");
  EXPECT_EQ(sources_[0], "session_model_routing.claude-cli.tier2");
  EXPECT_EQ(Go({.surface = "claude", .steering = true}), "a/claude --model claude-opus-5");
  EXPECT_EQ(Go({"codex"}), "a/codex --model gpt-5.6-terra");
  EXPECT_EQ(Go({"codex", "gpt-6-astra"}), "a/codex --model gpt-6-astra");
  policy_.surfaces[kClaude].tier2 = "";
  EXPECT_EQ(Go({"claude"}), "a/claude --model haiku");
  policy_.surfaces[kCodex].tier2 = "gpt-gone";
  EXPECT_EQ(Go({"codex"}), "codex_model_unsupported");
}

TEST_F(Placement, ExclusionHoldsAgainstEverySource) {
  policy_ = SamplePolicy();
  EXPECT_EQ(Go({"cursor", "AUTO"}), "model_excluded");
  policy_ = {};
  for (const char* name : {"Claude-Opus-5[1m]", "opus"}) {
    policy_.surfaces[kClaude].excluded = {name};
    for (const char* model : {"", "default", "opus", "claude-opus-5", "claude-opus-5-20260101"}) {
      EXPECT_EQ(Go({"claude", model}), "model_excluded") << name << " " << model;
    }
    EXPECT_EQ(Go({"claude", "sonnet"}), "a/claude --model sonnet");
  }
  policy_.surfaces[kClaude] = {.tier1 = "claude-opus-5", .excluded = {"claude-opus-5"}};
  On(0, kClaude).defaults.model = "sonnet";
  EXPECT_EQ(Go({"claude"}), "a/claude --model sonnet");
  On(0, kClaude).listing = {};
  On(0, kClaude).defaults.model = "opus[1m]";
  EXPECT_EQ(Go({"claude"}), "model_excluded");
  policy_.surfaces[kCursor].excluded = {"grok-4.6-high"};
  EXPECT_EQ(Go({"cursor", "grok-4.6", "high"}), "model_excluded");
}

TEST_F(Placement, ATierThatIsAnAliasOfAnExcludedModelIsNotLaunched) {
  policy_.surfaces[kClaude] = {.tier1 = "opus", .excluded = {"claude-opus-5"}};
  EXPECT_EQ(Go({"claude"}), "model_excluded");
}

TEST_F(Placement, EffortAndContextAreCheckedForEachModel) {
  EXPECT_EQ(Go({"codex", "gpt-6-astra", "ultra"}),
            "a/codex --model gpt-6-astra -c model_reasoning_effort=ultra");
  EXPECT_EQ(Go({"codex", "gpt-5.6-terra", "ultra"}), "codex_reasoning_effort_unsupported");
  EXPECT_THAT(refusal_, HasSubstr("one of low, high."));
  EXPECT_EQ(Go({"codex", "", "", "1m"}), "codex_context_window_unsupported");
  EXPECT_EQ(Go({"claude", "", "ultra"}), "claude_reasoning_effort_unsupported");
  EXPECT_EQ(Go({"claude", "sonnet", "", "1000000"}), "a/claude --model sonnet[1m]");
  EXPECT_EQ(Go({"claude", "sonnet", "", "200k"}), "claude_context_window_unsupported");
  EXPECT_EQ(Go({"claude", "", "", "1m"}), "claude_model_required_for_context_window");
  EXPECT_EQ(Go({"claude", "opus"}), "a/claude --model opus");  // Listed only as opus[1m].
  On(0, kClaude).listing.models.push_back({.model = "haiku", .takes_no_effort = true});
  On(0, kClaude).defaults.effort = "max";
  EXPECT_EQ(Go({"claude", "haiku"}), "a/claude --model haiku");
  EXPECT_EQ(Go({"claude", "haiku", "max"}), "claude_reasoning_effort_unsupported");
}

TEST_F(Placement, CursorTakesOnlyAdvertisedVariants) {
  const std::string high = "a/cursor --model cursor-grok-4.6-high";
  EXPECT_EQ(Go({"cursor", "cursor-grok-4.6-high", "high"}), high);
  EXPECT_EQ(Go({"cursor", "Grok-4.6-High"}), high);
  EXPECT_EQ(Go({"cursor", "cursor-grok-4.6", "high"}), high);
  EXPECT_EQ(Go({"cursor", "cursor-grok-4.6-high", "medium"}), "cursor_reasoning_effort_conflict");
  EXPECT_EQ(Go({"cursor", "cursor-grok-4.6", "low"}), "cursor_reasoning_effort_unsupported");
  EXPECT_EQ(Go({"cursor", "cursor-grok-4.6"}), "cursor_model_unsupported");
  EXPECT_EQ(Go({"cursor", "", "high"}), "cursor_model_required_for_reasoning_effort");
  EXPECT_EQ(Go({"cursor", "cursor-grok-4.6-high", "", "1m"}), "cursor_context_window_unsupported");
  EXPECT_EQ(Go({"cursor", "claude-opus-5-thinking", "high", "1m"}),
            "a/cursor --model claude-opus-5-thinking-high");
  On(0, kCursor).defaults = {"grok-4.6", "medium"};
  EXPECT_EQ(Go({"cursor"}), "a/cursor --model cursor-grok-4.6-medium");
  EXPECT_EQ(Go({"cursor", "grok-4.6-high"}), high);
  EXPECT_EQ(Go({"cursor", "auto"}), "a/cursor --model auto");
  On(0, kCursor).listing = {};
  EXPECT_EQ(Go({"cursor", "cursor-grok-4.6-high"}), high);
  EXPECT_EQ(Go({"cursor", "grok-4.6", "high"}), "cursor_model_availability_unknown");
  EXPECT_EQ(Go({"cursor", "grok-4.6-high", "", "1m"}), "cursor_model_availability_unknown");
}

TEST_F(Placement, OnlyACompleteListRefusesAModel) {
  EXPECT_EQ(Go({"claude", "claude-old"}), "a/claude --model claude-old");
  for (const Availability status : {Availability::kOk, Availability::kStale, Availability::kUnknown,
                                    Availability::kUnsupported}) {
    On(0, kCodex).listing.status = status;
    EXPECT_EQ(Go({"codex", "gpt-new"}),
              CarriesData(status) ? "codex_model_unsupported" : "a/codex --model gpt-new");
  }
}

TEST_F(Placement, ANamedModelFindsItsOwnSurface) {
  On(0, kClaude).meter = Used(0);
  EXPECT_EQ(Go({"", "gpt-6-astra"}), "a/codex --model gpt-6-astra");
  EXPECT_EQ(Go({"", "gpt-6-astro"}), "codex_model_unsupported");
  EXPECT_EQ(Go({"", "claude-opus-5-thinking-high"}),
            "a/cursor --model claude-opus-5-thinking-high");
  EXPECT_EQ(Go({"", "claude-old"}), "a/claude --model claude-old");
  EXPECT_EQ(Go({"", "mystery"}), "model_surface_unknown");
}

TEST_F(Placement, MachinesRankByTheRequestedModelsOwnPool) {
  Add("b");
  On(0, kCursor).meter = AddToMeter(Used(10, "Cursor Models"), Used(99, "Other Models"));
  On(1, kCursor).meter = AddToMeter(Used(60, "Cursor Models"), Used(50, "Other Models"));
  EXPECT_THAT(Go({"cursor", "cursor-grok-4.6-high"}), testing::StartsWith("a/"));
  EXPECT_THAT(steps_, HasSubstr("cursor-cli on b has 40% headroom; cursor-cli on a has 90%"));
  EXPECT_THAT(Go({"cursor", "claude-opus-5-thinking-high"}), testing::StartsWith("b/"));
}

TEST_F(Placement, HeadroomChoosesTheSurfaceAndHomeWinsAmongEquals) {
  Add("b");
  home_ = "b";
  On(0, kCodex).meter = Used(20);
  On(1, kCodex).meter = Used(29);
  On(1, kClaude).meter = Used(50);
  EXPECT_EQ(Go({}), "b/codex");
  On(1, kCodex).meter = Used(31);
  EXPECT_EQ(Go({}), "a/codex");
  On(0, kCodex).sign_in = On(1, kCodex).sign_in = SignIn::kSignedOut;
  EXPECT_EQ(Go({}), "b/claude");
}

TEST_F(Placement, AFallbackOpensOnlyWhenThePoolIsConfirmedEmptyEverywhere) {
  policy_ = SamplePolicy();
  Add("b");
  const std::string fallback = "a/cursor --model claude-opus-5-thinking-high";
  const std::string preferred = "b/cursor --model cursor-grok-4.6-high";
  const Meter spent = Used(100, "Cursor Models");
  On(0, kCursor).meter = spent;
  Meter old = spent;
  old.observed_at = kSampleNow - absl::Minutes(6);
  for (const Meter& unsure : {Meter(), old, MergeMeter(spent, {.reason = "429"}),
                              Used(99.5, "Cursor Models"), Used(100, "Other Models")}) {
    On(1, kCursor).meter = unsure;
    EXPECT_EQ(Go({"cursor"}), preferred);
  }
  machines_[1].max_lanes = 0;
  EXPECT_EQ(Go({"cursor"}), "machine_at_capacity");
  On(1, kCursor).meter = spent;
  EXPECT_EQ(Go({"cursor"}), fallback);
  EXPECT_EQ(sources_[0], "session_model_routing.cursor-cli.fallbacks");
  EXPECT_EQ(Go({"cursor", "grok-4.6-high"}), "quota_exhausted");
  EXPECT_EQ(Go({.surface = "cursor", .model = "grok-4.6-high", .allow_fallback = true}), fallback);
  policy_.surfaces[kCursor].fallbacks = {"auto", "unlisted", "grok-4.6-medium",
                                         "codex-cli:gpt-6-astra"};
  EXPECT_EQ(Go({"cursor"}), "a/codex --model gpt-6-astra");
}

TEST_F(Placement, AnEmptyPoolSaysWhenItFirstResets) {
  Add("b");
  On(0, kCodex).meter = Used(100, "all", 200);
  On(1, kCodex).meter = Used(100, "all", 125);
  EXPECT_EQ(Go({"codex"}), "quota_exhausted");
  EXPECT_THAT(refusal_, HasSubstr("on b; it resets at 2027-01-15 10:05 UTC, in 2h5m."));
  EXPECT_EQ(retry_at_, kSampleNow + absl::Minutes(125));
}

TEST_F(Placement, MachinesOnOneAccountShareItsReadings) {
  Add("b");
  On(0, kCodex).meter = Used(100);
  EXPECT_EQ(Go({"codex"}), "b/codex");
  On(0, kCodex).vendor_account = On(1, kCodex).vendor_account = "team";
  EXPECT_EQ(Go({"codex"}), "quota_exhausted");
}

TEST_F(Placement, AnApiKeyPaysOnlyWhenNamedOrAlone) {
  On(0, kCodex).billing = Billing::kApiKey;
  On(0, kCursor).version = "";
  On(0, kClaude).meter = Used(100);
  EXPECT_EQ(Go({}), "quota_exhausted");
  EXPECT_EQ(Go({"codex"}), "a/codex");
  policy_.surfaces[kClaude].fallbacks = {"codex-cli:gpt-6-astra"};
  EXPECT_EQ(Go({"claude"}), "quota_exhausted");
  policy_.surfaces[kCodex].allow_api_key = true;
  EXPECT_EQ(Go({"claude"}), "a/codex --model gpt-6-astra");
  policy_ = {};
  Add("asleep").offline = true;
  EXPECT_EQ(Go({"codex"}), "api_key_not_allowed");
}

TEST_F(Placement, EachObstacleHasItsCode) {
  Machine& machine = machines_[0];
  EXPECT_EQ(Go({.machine = "z"}), "machine_not_found");
  machine.max_lanes = machine.live_lanes = 2;
  EXPECT_EQ(Go({"codex"}), "machine_at_capacity");
  On(0, kCodex).sign_in = SignIn::kSignedOut;
  EXPECT_EQ(Go({"codex"}), "signed_out");
  EXPECT_EQ(Go({"codex", "", "", "1m"}), "codex_context_window_unsupported");
  On(0, kCodex).version_below_floor = true;
  EXPECT_EQ(Go({"codex"}), "version_below_floor");
  machine.seen_at = kSampleNow - absl::Minutes(4);
  EXPECT_EQ(Go({"codex"}), "liveness_expired");
  machine.projects = {};
  EXPECT_EQ(Go({"codex"}), "project_checkout_missing");
  machine.surfaces = {};
  EXPECT_EQ(Go({}), "surface_absent");
  machine.name = Add("b").name = "twin";
  EXPECT_EQ(Go({.machine = "TWIN"}), "relay_ambiguous");
  machines_.clear();
  EXPECT_EQ(Go({}), "no_eligible_relay");
}

}  // namespace
}  // namespace yoke::routing
