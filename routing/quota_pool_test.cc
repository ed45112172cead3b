#include "routing/quota_pool.h"

#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "routing/meter.h"

namespace yoke::routing {
namespace {

constexpr absl::Time kNow = absl::FromUnixSeconds(1'800'000'000);

Window Used(double percent, const char* scope = "all", int minutes = 300, int resets_in = 300) {
  return {scope, minutes, percent, kNow + absl::Minutes(resets_in)};
}

Meter Read(std::vector<Window> windows, int seconds_ago = 0) {
  return {.status = Availability::kOk,
          .observed_at = kNow - absl::Seconds(seconds_ago),
          .windows = std::move(windows)};
}

// The state, and if known what is left, the headroom and the minutes until the reset.
std::string PoolOf(const std::vector<Meter>& meters, std::string_view model = "claude-opus-5",
                   std::string_view surface = "claude") {
  Scopes scopes;
  Quota quota;
  for (const Meter& meter : meters) quota.Add(meter, scopes);
  ScopeFilter filter(*FindSurface(surface), model);
  const Pool pool = quota.Read(filter, absl::ToUnixMillis(kNow));
  std::string text(kPoolStateNames[static_cast<int>(pool.state)]);
  if (pool.gauge == nullptr) return text;
  absl::StrAppend(&text, " ", pool.gauge->remaining_percent, " ",
                  std::round(pool.headroom_percent));
  if (pool.gauge->resets_at == kNever) return text;
  return absl::StrCat(text, " ", (pool.gauge->resets_at - absl::ToUnixMillis(kNow)) / kMinute);
}

TEST(Pool, OnePercentThenOverageThenAFailedRead) {
  Meter meter = Read({Used(1.0)});
  EXPECT_EQ(PoolOf({meter}), "available 99 99 300");
  meter = MergeMeter(meter, Read({Used(101)}, 10));
  EXPECT_EQ(PoolOf({meter}), "exhausted 0 0 300");
  meter = MergeMeter(meter, {.reason = "HTTP 429"});
  EXPECT_EQ(PoolOf({meter}), "stale 0 0 300");
  EXPECT_EQ(meter.observed_at, kNow - absl::Seconds(10));
}

TEST(Pool, IsConfirmedEmptyOnlyByAFreshReadingThatHasNotReset) {
  EXPECT_EQ(PoolOf({Read({Used(100)}, 300)}), "exhausted 0 0 300");
  EXPECT_EQ(PoolOf({Read({Used(100)}, 301)}), "stale 0 0 300");
  EXPECT_EQ(PoolOf({Read({Used(100)}, -3600)}), "stale 0 0 300");
  EXPECT_EQ(PoolOf({Read({Used(99.9)})}), "available 0.1 0 300");
  EXPECT_EQ(PoolOf({Read({Used(100, "all", 300, 0)})}), "unreadable");
}

TEST(Pool, UnknownIsNeitherZeroNorFull) {
  EXPECT_EQ(PoolOf({}), "no_meter");
  EXPECT_EQ(PoolOf({{.reason = "timeout"}}), "unreadable");
  EXPECT_EQ(PoolOf({Read({{"all", 300}})}), "unreadable");
  EXPECT_EQ(PoolOf({Read({Used(-5)})}), "unreadable");
  EXPECT_EQ(PoolOf({Read({Used(NAN)})}), "unreadable");
  EXPECT_EQ(PoolOf({Read({{"all", 300}, Used(70, "all", 10080, 10080)})}), "available 30 30 10080");
}

TEST(Pool, EveryWindowCountsAndTheLastResetIsTheOneToWaitFor) {
  EXPECT_EQ(PoolOf({Read({Used(0), Used(100, "all", 10080, 5000)})}), "exhausted 0 0 5000");
  EXPECT_EQ(PoolOf({Read({Used(100), Used(100, "all", 10080, 5000)})}), "exhausted 0 0 5000");
  EXPECT_EQ(PoolOf({Read({Used(60, "all", 300, 150), Used(50, "all", 10080, 10080)})}),
            "available 40 50 150");
  EXPECT_EQ(PoolOf({Read({Used(99, "all", 300, 1)})}), "available 1 10 1");
}

TEST(Pool, AModelSeesOnlyItsOwnPool) {
  const Meter codex = Read({Used(95), Used(0, "codex_bengalfox")});
  EXPECT_EQ(PoolOf({codex}, "gpt-6-astra", "codex"), "available 5 5 300");
  const Meter claude = Read({Used(10), Used(100, "Opus 5")});
  EXPECT_EQ(PoolOf({claude}, "claude-opus-5"), "exhausted 0 0 300");
  EXPECT_EQ(PoolOf({claude}, "claude-sonnet-5"), "available 90 90 300");
  const Meter cursor = Read({Used(100, "Cursor Models"), Used(38, "other models")});
  for (const char* model : {"cursor-grok-4.6-high", "grok-4.7-high", "composer-2.5"}) {
    EXPECT_EQ(PoolOf({cursor}, model, "cursor"), "exhausted 0 0 300");
  }
  EXPECT_EQ(PoolOf({cursor}, "claude-opus-5-thinking-high", "cursor"), "available 62 62 300");
  EXPECT_EQ(PoolOf({cursor}, "", "cursor"), "no_meter");
}

TEST(Pool, ARefusalHoldsUntilItsResetOrANewerReading) {
  const auto refused = [](int minutes_ago, std::optional<absl::Time> resets_at) {
    return Meter{.refusals = {{"all", kNow - absl::Minutes(minutes_ago), resets_at}}};
  };
  const Meter limit = refused(60, kNow + absl::Minutes(30));
  EXPECT_EQ(PoolOf({limit, Read({Used(50)}, 3601)}), "exhausted 0 0 30");
  EXPECT_EQ(PoolOf({limit, Read({Used(50, "Sonnet")})}), "exhausted 0 0 30");
  EXPECT_EQ(PoolOf({limit, Read({Used(50)})}), "available 50 50 300");
  EXPECT_EQ(PoolOf({refused(60, kNow)}), "no_meter");
  EXPECT_EQ(PoolOf({refused(4, std::nullopt)}), "exhausted 0 0");
  EXPECT_EQ(PoolOf({refused(6, std::nullopt)}), "no_meter");
}

TEST(Pool, TheNewestReadingOfAnAccountWins) {
  const Meter older = Read({Used(100)}, 60);
  const Meter newer = Read({Used(20)});
  EXPECT_EQ(PoolOf({older, newer}), "available 80 80 300");
  EXPECT_EQ(PoolOf({newer, older}), "available 80 80 300");
  EXPECT_EQ(PoolOf({AddToMeter(AddToMeter({}, newer), older)}), "available 80 80 300");
}

}  // namespace
}  // namespace yoke::routing
