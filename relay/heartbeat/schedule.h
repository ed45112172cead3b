// When to ask a CLI again. Starting one costs a thousand times more than a heartbeat.

#ifndef YOKE_RELAY_HEARTBEAT_SCHEDULE_H_
#define YOKE_RELAY_HEARTBEAT_SCHEDULE_H_

#include <cstdint>

#include "absl/time/time.h"

namespace yoke {

inline constexpr absl::Duration kHeartbeatInterval = absl::Minutes(1);

// Each asks for all that the one before it does, and more.
enum class Freshness : uint8_t {
  kValid,   // Probe only what was never read, or has changed on this computer.
  kIdle,    // Keep meters fresh enough to confirm an empty pool.
  kActive,  // Also see a new model within about a minute.
  kNow,     // Probe everything.
};

// A little under whole heartbeats, so that the beat on which one falls due does not just miss it.
inline constexpr absl::Duration kListLifetime = absl::Seconds(45);
inline constexpr absl::Duration kMeterLifetime = absl::Seconds(210);
inline constexpr absl::Duration kIdleLifetime = absl::Seconds(870);

struct ReadingState {
  absl::Duration age;
  absl::Duration meter_age;
  bool has_meter = false;
  bool decisive_list = false;  // Signed in, and a model that is not listed is refused.
  bool failed = false;
};

// A negative age means that the clock was set back.
inline bool Outlived(absl::Duration age, absl::Duration lifetime) {
  return age >= lifetime || age < -absl::Minutes(1);
}

inline bool MeterIsDue(const ReadingState& state, Freshness freshness) {
  return freshness == Freshness::kNow || (freshness != Freshness::kValid && state.has_meter &&
                                          Outlived(state.meter_age, kMeterLifetime));
}

inline bool ProbeIsDue(const ReadingState& state, Freshness freshness) {
  if (MeterIsDue(state, freshness)) return true;
  if (freshness == Freshness::kValid) return false;
  if (freshness == Freshness::kIdle) return Outlived(state.age, kIdleLifetime);
  return Outlived(state.age, state.decisive_list || state.failed ? kListLifetime : kMeterLifetime);
}

}  // namespace yoke

#endif  // YOKE_RELAY_HEARTBEAT_SCHEDULE_H_
