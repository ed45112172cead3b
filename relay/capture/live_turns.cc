#include "relay/capture/live_turns.h"

#include <cstdint>
#include <utility>

namespace yoke {
namespace {

// After this, the files are no longer as the turn left them.
constexpr absl::Duration kLiveFor = absl::Seconds(30);

}  // namespace

void LiveTurns::Observe(const capture::Append& step, bool just_written, absl::Time now,
                        absl::FunctionRef<void(const LiveTurn&)> tell) {
  // Many turns at once are history, such as a file that is being copied in.
  just_written &= step.turns_size() <= 2;
  const auto live = [&](int64_t time_ms) {
    const absl::Time time = absl::FromUnixMillis(time_ms);
    // A line may give its time in whole seconds.
    return just_written || (time + absl::Seconds(time_ms % 1000 == 0 ? 1 : 0) >= login_ &&
                            absl::AbsDuration(now - time) < kLiveFor);
  };
  const capture::Session& session = step.progress().session();
  const FileKey key = KeyOf(step.progress().name());
  if (step.restart()) told_.erase(key);
  for (const capture::Turn& turn : step.turns()) {
    const bool begins_here = std::cmp_greater_equal(turn.begin_offset(), step.begin_offset());
    if (begins_here && live(turn.started_ms()) && told_[key].started < turn.number()) {
      told_[key].started = turn.number();
      tell({LiveTurn::Phase::kStarted, session, turn});
    }
    if (turn.outcome() == capture::Turn::OPEN || !live(turn.ended_ms())) continue;
    Told& told = told_[key];
    if (std::pair(told.ended, told.ended_ms) < std::pair(turn.number(), turn.ended_ms())) {
      told.ended = turn.number();
      told.ended_ms = turn.ended_ms();
      tell({LiveTurn::Phase::kEnded, session, turn});
    }
  }
}

}  // namespace yoke
