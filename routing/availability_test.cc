#include "routing/availability.h"

#include "gtest/gtest.h"

namespace yoke::routing {
namespace {

Listing Answered(int second, const char* model) {
  return {.status = Availability::kOk,
          .observed_at = absl::FromUnixSeconds(second),
          .models = {{.model = model}}};
}

TEST(Listing, AFailedOrEmptyProbeKeepsTheModelsAndTheirTime) {
  for (const Listing& probe :
       {Listing{.reason = "timeout"}, Listing{.status = Availability::kOk}}) {
    const Listing merged = MergeListing(MergeListing(Answered(1, "a"), probe), probe);
    EXPECT_EQ(merged.status, Availability::kStale);
    EXPECT_EQ(merged.models, Answered(1, "a").models);
    EXPECT_EQ(merged.observed_at, absl::FromUnixSeconds(1));
    EXPECT_NE(merged.reason, "");
    EXPECT_TRUE(merged.complete());
    EXPECT_EQ(MergeListing(merged, Answered(2, "b")), Answered(2, "b"));
  }
}

TEST(Listing, UnknownAndUnsupportedCarryNoModelsAndRuleNoneOut) {
  EXPECT_EQ(MergeListing({}, {.reason = "timeout"}), Listing{.reason = "timeout"});
  const Listing none = {.status = Availability::kUnsupported, .reason = "no adapter"};
  EXPECT_EQ(MergeListing(Answered(1, "a"), none), none);
  EXPECT_FALSE(none.complete());
  EXPECT_FALSE(Listing().complete());
}

}  // namespace
}  // namespace yoke::routing
