// What a vendor said about one account's usage limits.

#ifndef YOKE_ROUTING_METER_H_
#define YOKE_ROUTING_METER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "routing/availability.h"

namespace yoke::routing {

inline constexpr std::string_view kEveryModel = "all";
inline constexpr size_t kMaxWindows = 16;

struct Window {
  std::string scope;  // kEveryModel, a pool's name, or a part of some models' ids.
  std::optional<int32_t> minutes;
  std::optional<double> used_percent;
  std::optional<absl::Time> resets_at;
  std::optional<absl::Time> observed_at;  // If absent, the meter's.

  bool operator==(const Window&) const = default;
};

struct LimitRefusal {
  std::string scope;
  std::optional<absl::Time> refused_at;
  std::optional<absl::Time> resets_at;

  bool operator==(const LimitRefusal&) const = default;
};

struct Meter {
  Availability status = Availability::kUnknown;
  std::string reason;
  std::string source;
  std::string plan_tier;
  std::optional<absl::Time> observed_at;
  std::vector<Window> windows;
  std::vector<LimitRefusal> refusals;

  bool operator==(const Meter&) const = default;
};

// Whole, but never so that something reads as nothing.
inline std::string FormatPercent(double percent) {
  return percent > 0 && percent < 1 ? "<1%" : absl::StrFormat("%.0f%%", percent);
}

// What to publish after a probe. A failed read keeps the old numbers and their age, as stale.
inline Meter MergeMeter(Meter before, Meter probe) {
  if (probe.status == Availability::kOk || probe.status == Availability::kUnsupported) return probe;
  if (!CarriesData(before.status)) before = {.source = std::move(probe.source)};
  before.status = AfterFailure(before.status);
  before.reason = std::move(probe.reason);
  return before;
}

namespace meter_internal {

// Adds `item` in place of an older one that is `alike`, and drops the oldest beyond kMaxWindows.
template <typename T, typename Alike>
void KeepNewest(std::vector<T>& items, T item, std::optional<absl::Time> T::* time, Alike alike) {
  const auto found = std::ranges::find_if(items, [&](const T& old) {
    return absl::EqualsIgnoreCase(old.scope, item.scope) && alike(old, item);
  });
  if (found == items.end()) {
    items.push_back(std::move(item));
  } else if ((*found).*time <= item.*time) {
    *found = std::move(item);
  }
  if (items.size() > kMaxWindows) items.erase(std::ranges::min_element(items, {}, time));
}

}  // namespace meter_internal

// Adds what a worker saw, which may be only some of the windows, to what others saw before.
inline Meter AddToMeter(Meter meter, const Meter& seen) {
  meter.status = Availability::kOk;
  meter.observed_at = std::max(meter.observed_at, seen.observed_at);
  if (!seen.plan_tier.empty()) meter.plan_tier = seen.plan_tier;
  for (Window window : seen.windows) {
    if (!window.observed_at) window.observed_at = seen.observed_at;
    meter_internal::KeepNewest(
        meter.windows, std::move(window), &Window::observed_at,
        [](const Window& a, const Window& b) { return a.minutes == b.minutes; });
  }
  for (const LimitRefusal& refusal : seen.refusals) {
    meter_internal::KeepNewest(meter.refusals, refusal, &LimitRefusal::refused_at,
                               [](const LimitRefusal&, const LimitRefusal&) { return true; });
  }
  return meter;
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_METER_H_
