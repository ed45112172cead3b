#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/poll.h"
#include "base/testing.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/capacity.h"
#include "relay/heartbeat/dialogue.h"
#include "relay/heartbeat/meter.h"
#include "relay/heartbeat/schedule.h"

namespace yoke {
namespace {

using ::testing::HasSubstr;

absl::StatusOr<fleet::Meter> ParseWindow(std::string_view fields) {
  return ParseMeterCommandOutput(absl::StrCat(R"({"windows": [{)", fields, "}]}"), absl::Now());
}

TEST(MeterTest, ACommandGivesPercents) {
  const fleet::Meter meter = *ParseWindow(
      R"("scope": " ALL ", "window_minutes": 300, "used_percent": 1.0,
         "resets_at": "1970-01-01T02:00:00+01:00")");
  EXPECT_EQ(meter.windows(0).scope(), "all");
  EXPECT_EQ(meter.windows(0).used_percent(), 1);
  EXPECT_EQ(meter.windows(0).resets_at().seconds(), 3600);
  EXPECT_EQ(ParseWindow(R"("scope": "all", "used_percent": 101)")->windows(0).used_percent(), 101);
}

TEST(MeterTest, AFaultNamesItsField) {
  for (const auto& [fields, named] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"("used_percent": 1)", "scope"},
           {R"("scope": "all")", "used_percent"},
           {R"("scope": "all", "used_percent": "5")", "used_percent"},
           {R"("scope": "all", "used_percent": -1)", "used_percent"},
           {R"("scope": "all", "used_percent": 1, "window_minutes": 0)", "window_minutes"},
           {R"("scope": "all", "used_percent": 1, "resets_at": "soon")", "resets_at"}}) {
    EXPECT_THAT(ParseWindow(fields).status().message(), HasSubstr(named));
  }
}

TEST(MeterTest, TooManyWindowsKeepTheFullest) {
  fleet::Meter meter;
  for (int i = 0; i <= 100; ++i) AddMeterWindow(meter, absl::StrCat("pool", i), 300, i, Json());
  EXPECT_EQ(meter.windows_size(), kMaxMeterWindows);
  for (const auto& window : meter.windows()) EXPECT_GT(window.used_percent(), 84);
}

TEST(VersionTest, IsFoundAndComparedByNumber) {
  EXPECT_EQ(FindVersion("2.1.358 (Claude Code)\n"), "2.1.358");
  EXPECT_EQ(FindVersion("yoke/0.177.4 (Debian 12.0.0; x86_64)"), "0.177.4");
  EXPECT_TRUE(IsOlderVersion("2.1.99", "2.1.281"));
  EXPECT_TRUE(IsOlderVersion("0.161.0-alpha.3", "0.161.0"));
  EXPECT_FALSE(IsOlderVersion("2026.10.01-fd13201", "2026.10.01"));
  EXPECT_FALSE(IsOlderVersion("10.0.0", "2.1.281"));
  EXPECT_FALSE(IsOlderVersion("unknown", "2.1.281"));
}

// The probes and the meter reads in an hour of heartbeats.
std::pair<int, int> InAnHour(ReadingState state, Freshness freshness) {
  std::pair<int, int> counts;
  for (int beat = 0; beat < 60; ++beat) {
    state.age += kHeartbeatInterval;
    state.meter_age += kHeartbeatInterval;
    if (!ProbeIsDue(state, freshness)) continue;
    ++counts.first;
    state.age = absl::ZeroDuration();
    if (!MeterIsDue(state, freshness)) continue;
    ++counts.second;
    state.meter_age = absl::ZeroDuration();
  }
  return counts;
}

TEST(ScheduleTest, StartsProgramsOnlyAsOftenAsItHelps) {
  const ReadingState plan = {.has_meter = true, .decisive_list = true};
  EXPECT_EQ(InAnHour(plan, Freshness::kActive), std::pair(60, 15));
  EXPECT_EQ(InAnHour(plan, Freshness::kIdle), std::pair(15, 15));
  EXPECT_EQ(InAnHour(plan, Freshness::kValid), std::pair(0, 0));
  EXPECT_EQ(InAnHour({}, Freshness::kActive), std::pair(15, 0));
  EXPECT_EQ(InAnHour({}, Freshness::kIdle), std::pair(4, 0));
  EXPECT_TRUE(ProbeIsDue({.age = -absl::Hours(1)}, Freshness::kIdle));
}

TEST(CapacityTest, FollowsMemoryUnlessConfigured) {
  const auto lanes = [](int64_t mebibytes, std::optional<int> configured = std::nullopt) {
    return CapacityOf({.total_memory_bytes = mebibytes << 20}, configured).max_worker_lanes();
  };
  EXPECT_EQ(lanes(256), 1);
  EXPECT_EQ(lanes(8 << 10), 8);
  EXPECT_EQ(lanes(32 << 10), 40);
  EXPECT_EQ(lanes(32 << 10, 0), 0);
}

TEST(DialogueTest, EndsAtTheDeadlineOnCancellationOrWithAFlood) {
  const absl::Time later = absl::Now() + absl::Minutes(1);
  EXPECT_EQ(RunBriefly({{"sleep", "100"}}, {absl::Now() + absl::Milliseconds(20)}).status().code(),
            absl::StatusCode::kDeadlineExceeded);
  const Event stop;
  stop.Set();
  EXPECT_EQ(RunBriefly({{"sleep", "100"}}, {later, stop.fd()}).status().code(),
            absl::StatusCode::kCancelled);
  EXPECT_EQ(RunBriefly({{"yes"}}, {later}).status().code(), absl::StatusCode::kResourceExhausted);
}

TEST(DialogueTest, SkipsOtherLinesAndReportsAnExit) {
  auto dialogue = Dialogue::Start({{"sh", "-c", "echo banner; head -1; echo gone >&2; exit 3"}},
                                  {absl::Now() + absl::Minutes(1)});
  const auto any = [](const Json&) { return true; };
  dialogue->Send({{"id", 1}});
  EXPECT_EQ(*dialogue->Await(any), Json({{"id", 1}}));
  EXPECT_EQ(dialogue->Await(any).status().message(), "sh exited with 3: gone");
  dialogue->Send({{"id", 2}});
  EXPECT_FALSE(dialogue->Await(any).ok());
}

}  // namespace
}  // namespace yoke
