#include "base/clock.h"

#include "base/testing.h"

namespace yoke {
namespace {

TEST(Clock, ReadsDurationsAsTyped) {
  EXPECT_EQ(ParseDuration("1h30m").value(), absl::Minutes(90));
  EXPECT_EQ(ParseDuration(" 2 Hours ").value(), absl::Hours(2));
  EXPECT_EQ(ParseDuration("1.5d").value(), absl::Hours(36));
  for (const char* bad : {"", "2", "h", "-1h", "2 months", "999999999999d"}) {
    EXPECT_THAT(ParseDuration(bad), IsRefused("usage")) << bad;
  }
}

TEST(Clock, ReadsAndWritesTimes) {
  const absl::Time now = absl::FromUnixSeconds(1'800'000'000);
  EXPECT_EQ(ParseTime("2 hours ago", now).value(), now - absl::Hours(2));
  EXPECT_EQ(ParseTime(FormatUtc(now), now).value(), now);
  EXPECT_THAT(ParseTime("01/02/2026", now), IsRefused("usage"));
  EXPECT_EQ(FormatRelative(now + absl::Minutes(185), now), "in 3h 5m");
  EXPECT_EQ(FormatRelative(now - absl::Hours(48), now), "2d ago");
}

}  // namespace
}  // namespace yoke
