// Selector parsing against RE2, and whole decisions against std::sort, as ratios of CPU time.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"
#include "re2/re2.h"
#include "routing/fleet.h"
#include "routing/placement.h"
#include "routing/sample_fleet.h"
#include "routing/selector.h"

namespace {
size_t allocations = 0;
}  // namespace

void* operator new(size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace yoke::routing {
namespace {

constexpr size_t kModels = 275;

uint32_t Seed() {
  const char* seed = std::getenv("YOKE_SEED");
  return seed == nullptr ? 1 : std::strtoul(seed, nullptr, 10);
}

std::vector<std::pair<const Surface*, std::string>> Selectors() {
  FleetSampler sampler(Seed());
  std::vector<std::pair<const Surface*, std::string>> selectors;
  for (int i = 0; i < 1024; ++i) {
    const Surface& surface = kSurfaces[sampler.Below(kSurfaces.size())];
    std::string text = absl::StrFormat("%smodel-%d.%d", surface.model_prefixes[0], sampler.Below(9),
                                       sampler.Below(99));
    if (sampler.OneIn(2)) text += surface.context_suffix;
    if (surface.effort_in_token()) {
      absl::StrAppend(&text, "-", surface.efforts[sampler.Below(surface.efforts.size())],
                      sampler.OneIn(3) ? "-fast" : "");
    }
    selectors.emplace_back(&surface, text);
  }
  return selectors;
}

void Parse(benchmark::State& state) {
  const auto selectors = Selectors();
  size_t allocated = 0;
  for (auto _ : state) {
    const size_t before = allocations;
    for (const auto& [surface, text] : selectors) {
      auto selector = ParseSelector(*surface, text);
      benchmark::DoNotOptimize(selector);
    }
    allocated += allocations - before;
  }
  if (allocated != 0) state.SkipWithError("Parsing allocated.");
}
BENCHMARK(Parse);

// Each surface's own grammar, with the captures that ParseSelector() gives.
void ParseWithRe2(benchmark::State& state) {
  const RE2 grammars[] = {
      RE2(R"(([A-Za-z0-9][A-Za-z0-9._/-]*)(\[1[mM]\])?)", RE2::Latin1),
      RE2(R"(([A-Za-z0-9][A-Za-z0-9._/-]*)())", RE2::Latin1),
      RE2(R"((?i)([a-z0-9][a-z0-9._/-]*?(?:-(none|minimal|low|medium|high|xhigh|extra-high|max))?)"
          R"((?:-thinking)?(?:-fast)?))",
          RE2::Latin1)};
  const auto selectors = Selectors();
  for (auto _ : state) {
    for (const auto& [surface, text] : selectors) {
      std::string_view model;
      std::string_view knob;
      if (!RE2::FullMatch(text, grammars[SurfaceIndex(*surface)], &model, &knob)) std::abort();
      benchmark::DoNotOptimize(knob);
    }
  }
}
BENCHMARK(ParseWithRe2);

// Its input is a different stretch of a large pool each time.
void Sort(benchmark::State& state) {
  std::mt19937_64 random(Seed());
  std::vector<double> pool(1 << 20);
  for (double& value : pool) value = std::generate_canonical<double, 53>(random);
  std::vector<double> values(1000);
  for (auto _ : state) {
    std::copy_n(&pool[random() % (pool.size() - values.size())], values.size(), values.begin());
    std::sort(values.begin(), values.end());
    benchmark::DoNotOptimize(values);
  }
}
BENCHMARK(Sort);

void BuildIndex(benchmark::State& state) {
  const std::vector<Machine> machines = FleetSampler(Seed()).Machines(state.range(0), kModels);
  for (auto _ : state) {
    state.PauseTiming();
    std::vector<Machine> copy = machines;
    state.ResumeTiming();
    Fleet fleet(std::move(copy));
    benchmark::DoNotOptimize(fleet);
  }
}
BENCHMARK(BuildIndex)->Arg(1000)->Iterations(3);

// The second argument: 0 names a surface, 1 weighs all three, 2 does so with no routing table.
void Decision(benchmark::State& state) {
  static std::map<int64_t, Fleet> fleets;
  Fleet& fleet = fleets[state.range(0)];
  if (fleet.size() == 0) fleet.Update(FleetSampler(Seed()).Machines(state.range(0), kModels));
  const Policy policy = state.range(1) == 2 ? Policy() : SamplePolicy();
  Request request = {.surface = state.range(1) == 0 ? FindSurface("cursor-cli") : nullptr,
                     .project = "shop"};
  for (auto _ : state) {
    request.steering = !request.steering;
    auto decision = Decide(fleet, policy, request, kSampleNow);
    if (decision.chosen == nullptr) std::abort();
    benchmark::DoNotOptimize(decision);
  }
}
BENCHMARK(Decision)->ArgsProduct({{1000, 10000}, {0, 1, 2}});

class Ratios : public benchmark::ConsoleReporter {
 public:
  Ratios() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (!run.skipped) microseconds_[run.benchmark_name()] = run.GetAdjustedCPUTime() / 1000;
    }
  }

  void Row(std::string_view job, const std::string& ours, const std::string& baseline,
           std::string_view baseline_name, double at_most) {
    if (!microseconds_.contains(baseline)) return;
    const double ratio = microseconds_[ours] / microseconds_[baseline];
    absl::PrintF("| %s | %.1f us, %.2fx %s | at most %gx | %s |\n", job, microseconds_[ours], ratio,
                 baseline_name, at_most, ratio > 0 && ratio <= at_most ? "met" : "MISSED");
  }

 private:
  std::map<std::string, double> microseconds_;
};

}  // namespace
}  // namespace yoke::routing

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  yoke::routing::Ratios ratios;
  benchmark::RunSpecifiedBenchmarks(&ratios);
  ratios.Row("Parse 1,024 selectors without allocating", "Parse", "ParseWithRe2", "RE2", 0.2);
  const std::string_view kinds[] = {"one surface", "all surfaces", "all surfaces, no table"};
  for (int kind = 0; kind < 3; ++kind) {
    const std::string small = absl::StrFormat("Decision/1000/%d", kind);
    ratios.Row(absl::StrFormat("Route over 1,000 machines, %s", kinds[kind]), small, "Sort",
               "std::sort of 1,000", 3);
    ratios.Row(absl::StrFormat("Route over 10,000 machines, %s", kinds[kind]),
               absl::StrFormat("Decision/10000/%d", kind), small, "1,000 machines", 15);
  }
}
