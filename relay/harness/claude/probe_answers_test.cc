#include "relay/harness/claude/probe_answers.h"

#include "base/testing.h"

namespace yoke {
namespace {

TEST(ClaudeMeterTest, AnEventGivesFractionsAndARefusal) {
  const fleet::Meter meter = ClaudeEventMeter(
      Json::parse(R"({"status":"rejected","resetsAt":1798902214,"rateLimitType":"five_hour",
        "unifiedWindows":{"five_hour":{"utilization":1,"resetsAt":1798902214},
                          "seven_day":{"utilization":0.57,"resetsAt":1799195014}}})"),
      absl::UnixEpoch());
  ASSERT_EQ(meter.windows_size(), 2);
  EXPECT_EQ(meter.windows(0).used_percent(), 100);
  EXPECT_EQ(meter.windows(1).used_percent(), 57);
  EXPECT_EQ(meter.windows(1).window_minutes(), 10080);
  ASSERT_EQ(meter.refusals_size(), 1);
  EXPECT_EQ(meter.refusals(0).scope(), "all");
  EXPECT_EQ(meter.refusals(0).resets_at().seconds(), 1798902214);
}

TEST(ClaudeMeterTest, UsageGivesPercentsByFamily) {
  const fleet::Meter meter = ClaudeUsageMeter(
      Json::parse(R"({"subscription_type":"max","rate_limits_available":true,"rate_limits":{
        "five_hour":{"utilization":1.0,"resets_at":"2027-01-02T15:00:00.5+00:00"},
        "seven_day":{"utilization":null},"seven_day_sonnet":null,"extra_usage":{"utilization":100},
        "seven_day_opus":{"utilization":101},
        "model_scoped":[{"display_name":"Opus","utilization":101},
                        {"display_name":"Fable","utilization":3}]}})"),
      absl::UnixEpoch());
  ASSERT_EQ(meter.windows_size(), 3);
  EXPECT_EQ(meter.windows(0).used_percent(), 1);
  EXPECT_EQ(meter.windows(1).scope(), "opus");
  EXPECT_EQ(meter.windows(2).scope(), "Fable");
  EXPECT_EQ(meter.plan_tier(), "max");
}

TEST(ClaudeMeterTest, AFailedFetchIsNotTheLackOfAMeter) {
  const auto status = [](bool available) {
    return ClaudeUsageMeter({{"rate_limits_available", available}}, absl::UnixEpoch()).status();
  };
  EXPECT_EQ(status(true), "unknown");
  EXPECT_EQ(status(false), "unsupported");
}

}  // namespace
}  // namespace yoke
