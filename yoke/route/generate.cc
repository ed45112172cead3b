#include "yoke/route/generate.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "relay/fleet/adapter.h"
#include "routing/request.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke {
namespace {

constexpr absl::Time kStart = absl::FromUnixSeconds(1'767'225'600);  // 2026-01-01
constexpr int kShort = 5 * 60;
constexpr int kWeek = 7 * 24 * 60;
constexpr double kShortWindowsInAWeek = 8;  // A week's allowance, in short windows' allowances.
constexpr double kTier1Factor = 3;

routing::Machine MakeMachine(int number, uint32_t phase) {
  routing::Machine machine = {.id = absl::StrCat("machine-", number + 1), .max_lanes = 8};
  for (const routing::Surface& surface : routing::kSurfaces) {
    routing::Meter meter = {.status = routing::Availability::kOk, .observed_at = kStart};
    const auto add = [&](std::string_view scope, int minutes) {
      meter.windows.push_back(
          {std::string(scope), minutes, 0, kStart + absl::Minutes(1 + phase % minutes)});
    };
    const bool pooled = !surface.own_pool.empty();
    add(pooled ? surface.own_pool : routing::kEveryModel, kWeek);
    pooled ? add(surface.other_pool, kWeek) : add(routing::kEveryModel, kShort);
    machine.surfaces.push_back({.surface = std::string(surface.id),
                                .version = "1",
                                .sign_in = routing::SignIn::kSignedIn,
                                .billing = routing::Billing::kPlan,
                                .vendor_account = absl::StrCat("account-", number / 2 + 1),
                                .meter = meter});
  }
  return machine;
}

}  // namespace

api::Trace GenerateTrace(const TraceShape& shape, std::span<const fleet::RoutingTable> tables) {
  std::mt19937 random(shape.seed);  // Its output, unlike a distribution's, is the same everywhere.
  api::Trace trace;
  const auto add = [&](absl::Time at) -> api::TraceEvent& {
    api::TraceEvent& event = *trace.add_events();
    *event.mutable_at() = ToTimestamp(at);
    return event;
  };
  for (const fleet::RoutingTable& table : tables) {
    for (const fleet::SurfaceRouting& entry : table.surfaces()) {
      if (entry.tier1().empty()) continue;
      api::TraceWeight& weight = *add(kStart).mutable_weight();
      weight.set_model(BareModel(*routing::FindSurface(entry.surface()), entry.tier1()));
      weight.set_factor(kTier1Factor);
    }
  }
  for (int number = 0; number < shape.machines; ++number) {
    *add(kStart).mutable_machine() = ToMessage(MakeMachine(number, random()));
  }
  std::vector<absl::Time> times(shape.launches);
  for (absl::Time& time : times) {
    const uint32_t hour = random() % 5 == 0 ? random() % 24 : 9 + random() % 9;
    time = kStart + absl::Hours(24 * (random() % shape.days) + hour);
    time += absl::Seconds(random() % 3600);
  }
  std::ranges::sort(times);
  for (const absl::Time time : times) {
    api::TraceWork& work = *add(time).mutable_work();
    const uint32_t kind = random() % routing::kWorkKindNames.size();
    work.mutable_request()->set_work_kind(routing::kWorkKindNames[kind]);
    work.mutable_request()->set_steering(random() % 20 == 0);
    work.set_minutes(5 + static_cast<int>(random() % 55));
    for (const int minutes : {kShort, kWeek}) {
      api::TraceCost& cost = *work.add_costs();
      cost.set_window_minutes(minutes);
      cost.set_percent(work.minutes() / 8.0 / (minutes == kWeek ? kShortWindowsInAWeek : 1));
    }
  }
  return trace;
}

}  // namespace yoke
