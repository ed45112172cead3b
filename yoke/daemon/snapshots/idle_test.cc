#include "yoke/daemon/snapshots/idle.h"

#include "gtest/gtest.h"

namespace yoke {
namespace {

TEST(KeepsIdleScanner, ALargeCheckoutGoesSoonAndASmallOneLate) {
  EXPECT_TRUE(KeepsIdleScanner(absl::Minutes(1), 50'000));
  EXPECT_FALSE(KeepsIdleScanner(absl::Minutes(2), 50'000));
  EXPECT_TRUE(KeepsIdleScanner(absl::Minutes(29), 2'000));
  EXPECT_FALSE(KeepsIdleScanner(absl::Minutes(30), 2'000));
}

TEST(KeepsIdleScanner, AClockThatWasSetBackKeepsNothingLonger) {
  EXPECT_FALSE(KeepsIdleScanner(-absl::Hours(1), 50'000));
}

}  // namespace
}  // namespace yoke
