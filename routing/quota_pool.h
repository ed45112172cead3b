// The pool that a model bills to, how much room it has, and whether it is confirmed empty.

#ifndef YOKE_ROUTING_QUOTA_POOL_H_
#define YOKE_ROUTING_QUOTA_POOL_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "routing/availability.h"
#include "routing/meter.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke::routing {

// A time as milliseconds of the Unix epoch, which is cheaper to subtract than an absl::Time.
using Millis = int64_t;
inline constexpr Millis kNever = std::numeric_limits<Millis>::max();
inline constexpr Millis kMinute = 60'000;

// Only a reading this young can confirm that a pool is empty.
inline constexpr Millis kFreshFor = 5 * kMinute;

// The pool's name where no meter names a narrower one.
inline std::string_view PoolName(const Surface& surface, std::string_view model) {
  if (surface.own_pool.empty() || model.empty()) return kEveryModel;
  return IsOwnModel(surface, model) ? surface.own_pool : surface.other_pool;
}

// Whether a window of this scope limits `model`. "Opus 4.8" limits "claude-opus-4-8".
inline bool ScopeApplies(const Surface& surface, std::string_view scope, std::string_view model) {
  if (scope.empty() || absl::EqualsIgnoreCase(scope, kEveryModel)) return true;
  if (absl::EqualsIgnoreCase(scope, PoolName(surface, model))) return true;
  const auto fold = [](char c) { return absl::ascii_isalnum(c) ? absl::ascii_tolower(c) : '-'; };
  return !std::ranges::search(model, scope, {}, fold, fold).empty();
}

struct Scope {
  std::string name;
  uint64_t bit = 0;  // Its own for the first 64 scopes, then zero.
};

// Keeps each scope once, at an address that does not change.
class Scopes {
 public:
  const Scope* Intern(std::string_view name) {
    name = absl::StripAsciiWhitespace(name);
    if (name.empty()) name = kEveryModel;
    const uint64_t bit = scopes_.size() < 64 ? uint64_t{1} << scopes_.size() : 0;
    return &scopes_.try_emplace(absl::AsciiStrToLower(name), Scope{std::string(name), bit})
                .first->second;
  }

 private:
  absl::node_hash_map<std::string, Scope> scopes_;
};

// ScopeApplies() for one model, remembering its answers.
class ScopeFilter {
 public:
  ScopeFilter(const Surface& surface, std::string_view model) : surface_(&surface), model_(model) {}

  bool Applies(const Scope& scope) {
    if ((known_ & scope.bit) != 0) return (applies_ & scope.bit) != 0;
    const bool applies = ScopeApplies(*surface_, scope.name, model_);
    known_ |= scope.bit;
    if (applies) applies_ |= scope.bit;
    return applies;
  }

 private:
  const Surface* surface_;
  std::string_view model_;
  uint64_t known_ = 0;
  uint64_t applies_ = 0;
};

// The newest word on one window of an account.
struct Gauge {
  enum class Kind : uint8_t { kUnreadable, kRead, kReadThenFailed, kRefusal };

  const Scope* scope = nullptr;
  Millis observed_at = 0;
  Millis resets_at = kNever;
  double remaining_percent = 0;
  int32_t minutes = 0;  // Zero if unknown.
  Kind kind = Kind::kUnreadable;
};

enum class PoolState : uint8_t { kNoMeter, kUnreadable, kStale, kAvailable, kExhausted };
inline constexpr std::array<std::string_view, 5> kPoolStateNames = {
    "no_meter", "unreadable", "stale", "available", "exhausted"};

struct Pool {
  // Null if nothing is known. If exhausted, the spent window that resets last; else the window
  // with the least left.
  const Gauge* gauge = nullptr;
  float headroom_percent = 0;  // The tightest window's. Meaningless without a gauge.
  PoolState state = PoolState::kNoMeter;
};

// Everything known about one vendor account. The order of Add() makes no difference.
class Quota {
 public:
  void Add(const Meter& meter, Scopes& scopes) {
    unreadable_ |= meter.status == Availability::kUnknown && !meter.reason.empty();
    for (const LimitRefusal& refusal : meter.refusals) {
      if (!refusal.refused_at) continue;
      Put({.scope = scopes.Intern(refusal.scope),
           .observed_at = absl::ToUnixMillis(*refusal.refused_at),
           .resets_at = ToMillis(refusal.resets_at),
           .kind = Gauge::Kind::kRefusal});
    }
    if (!CarriesData(meter.status)) return;
    for (const Window& window : meter.windows) {
      Gauge gauge = {.scope = scopes.Intern(window.scope),
                     .resets_at = ToMillis(window.resets_at),
                     .minutes = std::max(0, window.minutes.value_or(0))};
      const std::optional<absl::Time> at =
          window.observed_at ? window.observed_at : meter.observed_at;
      if (at && window.used_percent >= 0) {
        gauge.observed_at = absl::ToUnixMillis(*at);
        gauge.remaining_percent = std::max(0.0, 100 - *window.used_percent);
        gauge.kind =
            meter.status == Availability::kOk ? Gauge::Kind::kRead : Gauge::Kind::kReadThenFailed;
      }
      Put(gauge);
    }
  }

  // The result points into this object.
  Pool Read(ScopeFilter& filter, Millis now) const {
    Pool pool = {.headroom_percent = std::numeric_limits<float>::infinity(),
                 .state = unreadable_ ? PoolState::kUnreadable : PoolState::kNoMeter};
    const Gauge* spent = nullptr;
    for (const Gauge& gauge : gauges_) {
      if (!filter.Applies(*gauge.scope)) continue;
      if (!Holds(gauge, now)) {
        if (gauge.kind != Gauge::Kind::kRefusal) pool.state = PoolState::kUnreadable;
        continue;
      }
      if (gauge.remaining_percent <= 0 && IsFresh(gauge, now) &&
          (spent == nullptr || gauge.resets_at > spent->resets_at)) {
        spent = &gauge;
      }
      if (pool.gauge == nullptr || gauge.remaining_percent < pool.gauge->remaining_percent) {
        pool.gauge = &gauge;
      }
      pool.headroom_percent = std::min(pool.headroom_percent, Headroom(gauge, now));
    }
    if (spent != nullptr) return {.gauge = spent, .state = PoolState::kExhausted};
    if (pool.gauge == nullptr) return {.state = pool.state};
    pool.state = IsFresh(*pool.gauge, now) ? PoolState::kAvailable : PoolState::kStale;
    return pool;
  }

 private:
  static Millis ToMillis(std::optional<absl::Time> time) {
    return time ? absl::ToUnixMillis(*time) : kNever;
  }

  // Whether it still says anything: the window has not reset since.
  bool Holds(const Gauge& gauge, Millis now) const {
    if (gauge.kind == Gauge::Kind::kUnreadable || gauge.resets_at <= now) return false;
    if (gauge.kind != Gauge::Kind::kRefusal) {
      return gauge.resets_at != kNever || gauge.minutes == 0 ||
             gauge.observed_at > now - gauge.minutes * kMinute;
    }
    if (gauge.resets_at == kNever && gauge.observed_at < now - kFreshFor) return false;
    return std::ranges::none_of(gauges_, [&](const Gauge& other) {
      return other.scope == gauge.scope && other.observed_at > gauge.observed_at;
    });
  }

  // A reading from the future has a wrong clock behind it, so its age is unknown.
  static bool IsFresh(const Gauge& gauge, Millis now) {
    return gauge.kind == Gauge::Kind::kRefusal ||
           (gauge.kind == Gauge::Kind::kRead && gauge.observed_at >= now - kFreshFor &&
            gauge.observed_at <= now + kMinute);
  }

  // What is left, over the share of the window that is left. That share counts as at least a
  // tenth: work starts now, so a last percent is not plenty however soon it resets.
  static float Headroom(const Gauge& gauge, Millis now) {
    const auto remaining = static_cast<float>(gauge.remaining_percent);
    if (gauge.minutes == 0 || gauge.resets_at == kNever) return remaining;
    const auto length = static_cast<float>(gauge.minutes * kMinute);
    const auto until_reset = static_cast<float>(gauge.resets_at - now);
    return remaining * length / std::clamp(until_reset, length / 10, length);
  }

  // Keeps the gauges sorted, so that ties fall the same way in any order of arrival.
  void Put(const Gauge& gauge) {
    const auto key = [](const Gauge& g) {
      return std::tuple<std::string_view, int32_t, bool>(g.scope->name, g.minutes,
                                                         g.kind == Gauge::Kind::kRefusal);
    };
    const auto news = [](const Gauge& g) {
      return std::tuple(g.observed_at, g.kind, -g.remaining_percent, g.resets_at);
    };
    const auto place = std::ranges::lower_bound(gauges_, key(gauge), {}, key);
    if (place == gauges_.end() || key(*place) != key(gauge)) {
      gauges_.insert(place, gauge);
    } else if (news(gauge) > news(*place)) {
      *place = gauge;
    }
  }

  absl::InlinedVector<Gauge, 3> gauges_;
  bool unreadable_ = false;
};

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_QUOTA_POOL_H_
