#include "relay/harness/codex/probe_answers.h"

#include "base/testing.h"

namespace yoke {
namespace {

TEST(CodexMeterTest, AWindowIsKnownByItsLengthAndAnAbsentOneIsLeftOut) {
  const fleet::Meter meter = CodexRolloutMeter(
      Json::parse(R"({"primary":{"used_percent":42.0,"window_minutes":10080},"secondary":null})"),
      absl::UnixEpoch());
  ASSERT_EQ(meter.windows_size(), 1);
  EXPECT_EQ(meter.windows(0).scope(), "all");
  EXPECT_EQ(meter.windows(0).window_minutes(), 10080);
  EXPECT_EQ(CodexRolloutMeter(Json(), absl::UnixEpoch()).status(), "unknown");
}

TEST(CodexMeterTest, EachLimitIsAPoolOfItsOwn) {
  const fleet::Meter meter = CodexAccountMeter(Json::parse(R"({
    "rateLimits":{"limitId":"codex","primary":{"usedPercent":95,"windowDurationMins":300}},
    "rateLimitsByLimitId":{
      "codex":{"primary":{"usedPercent":95,"windowDurationMins":300}},
      "codex_bengalfox":{"primary":{"usedPercent":0,"windowDurationMins":300}}}})"),
                                               absl::UnixEpoch());
  ASSERT_EQ(meter.windows_size(), 2);
  EXPECT_EQ(meter.windows(0).used_percent(), 95);
  EXPECT_EQ(meter.windows(1).scope(), "codex_bengalfox");
}

TEST(CodexModelsTest, KeepsARetirementAndSkipsHiddenModels) {
  fleet::ModelListing listing;
  AddCodexModels(Json::parse(R"({"data":[{"id":"secret","hidden":true},
    {"id":"old","upgradeInfo":{"model":"new","retirementAt":1900000000}}]})"),
                 listing);
  ASSERT_EQ(listing.models_size(), 1);
  EXPECT_EQ(listing.models(0).replaced_by(), "new");
  EXPECT_EQ(listing.models(0).retires_at().seconds(), 1900000000);
}

}  // namespace
}  // namespace yoke
