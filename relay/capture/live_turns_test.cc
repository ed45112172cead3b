#include "relay/capture/live_turns.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace yoke {
namespace {

constexpr absl::Time kNow = absl::FromUnixSeconds(1'800'000'000);

std::string Told(LiveTurns& turns, absl::Duration age, capture::Turn::Outcome outcome,
                 bool just_written = false) {
  capture::Append step;
  capture::Turn& turn = *step.add_turns();
  turn.set_number(1);
  turn.set_outcome(outcome);
  turn.set_started_ms(absl::ToUnixMillis(kNow - age));
  turn.set_ended_ms(turn.started_ms());
  std::string told;
  turns.Observe(step, just_written, kNow, [&](const LiveTurn& event) {
    absl::StrAppend(&told, event.phase == LiveTurn::Phase::kStarted ? "(" : ")");
  });
  return told;
}

TEST(LiveTurns, TellsEachStartAndEndOnce) {
  LiveTurns turns(kNow - absl::Hours(1));
  EXPECT_EQ(Told(turns, absl::Seconds(3), capture::Turn::OPEN), "(");
  EXPECT_EQ(Told(turns, absl::Seconds(2), capture::Turn::COMPLETED), ")");
  EXPECT_EQ(Told(turns, absl::Seconds(2), capture::Turn::COMPLETED), "");
  EXPECT_EQ(Told(turns, absl::Seconds(1), capture::Turn::COMPLETED), ")");
}

TEST(LiveTurns, HistoryIsNotLive) {
  LiveTurns turns(kNow - absl::Seconds(5));
  EXPECT_EQ(Told(turns, absl::Minutes(5), capture::Turn::COMPLETED), "");
  EXPECT_EQ(Told(turns, absl::Seconds(10), capture::Turn::COMPLETED), "");
  EXPECT_EQ(Told(turns, absl::Minutes(5), capture::Turn::COMPLETED, true), "()");
}

}  // namespace
}  // namespace yoke
