#include "doctor/runner.h"

#include <latch>
#include <string>

#include "base/refusal.h"
#include "doctor/render.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace yoke::doctor {
namespace {

using ::testing::HasSubstr;

absl::Status Away(const Subject&, Findings& findings) {
  findings.Pass("Said too early.");
  return Refusal("store_away", "The store is away.", "Start it.");
}

absl::Status Silent(const Subject&, Findings&) { return absl::OkStatus(); }

TEST(RunnerTest, ACheckThatCouldNotRunNeverPasses) {
  const Report report = RunChecks(
      Checks{{0, "first", "", 0, &Away}, {0, "second", "", 0, &Away}, {0, "mute", "", 0, &Silent}},
      {});
  EXPECT_FALSE(report.ok());
  EXPECT_EQ(report.passed(), 0);
  EXPECT_EQ(report.checks(0).problems(0).recovery_hint(), "Start it.");
  EXPECT_EQ(report.checks(1).verdict(), kWarn);
  EXPECT_EQ(report.checks(1).detail(), "Not run, as first fails.");
  EXPECT_EQ(report.checks(2).verdict(), kFail);
}

TEST(RunnerTest, ChecksRunSideBySide) {
  std::latch all_started(3);
  const Check meeting = {0, "meeting", "", 0, [&](const Subject&, Findings& findings) {
                           all_started.arrive_and_wait();
                           findings.Pass("Met.");
                           return absl::OkStatus();
                         }};
  EXPECT_EQ(RunChecks(Checks(3, meeting), {}).passed(), 3);
}

TEST(RunnerTest, TheVerdictAfterAFixComesFromLookingAgain) {
  int applied = 0;
  const Checks checks = {{0, "leak", "", 0, [&](const Subject&, Findings& findings) {
                            const Remedy patch = {"patch it", [&] {
                                                    ++applied;
                                                    return absl::OkStatus();
                                                  }};
                            if (applied < 2) findings.Fail(absl::DataLossError("It leaks."), patch);
                            findings.Pass("Dry.");
                            return absl::OkStatus();
                          }}};
  EXPECT_EQ(RunChecks(checks, {}).checks(0).problems(0).recovery_hint(),
            "Run `yoke doctor run --only leak --fix` to patch it.");
  EXPECT_EQ(applied, 0);
  EXPECT_FALSE(RunChecks(checks, {}, {.fix = true}).ok());
  const Report report = RunChecks(checks, {}, {.fix = true});
  EXPECT_TRUE(report.ok());
  EXPECT_EQ(report.checks(0).fixed(0), "patch it");
}

TEST(RunnerTest, AMessageStaysTextAndGetsARecovery) {
  const Report report =
      RunChecks(Checks{{0, "odd", "", 0,
                        [](const Subject&, Findings&) {
                          return absl::InternalError("<a>&\"\nPASS b\x01\xff\uFFFF");
                        }}},
                {});
  Terminal text;
  RenderReport(report, text);
  EXPECT_THAT(text.text(), HasSubstr("FAIL odd  <a>&\" PASS b"));
  EXPECT_THAT(text.text(), HasSubstr("\n     fix: Remove that cause"));
  EXPECT_THAT(JunitXml(report), HasSubstr("\"&lt;a&gt;&amp;&quot; PASS b\uFFFD\uFFFD\uFFFD\""));
}

}  // namespace
}  // namespace yoke::doctor
