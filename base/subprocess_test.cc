#include "base/subprocess.h"

#include "absl/time/clock.h"
#include "base/testing.h"

namespace yoke {
namespace {

TEST(Subprocess, FeedsLargeInputWhileReadingOutput) {
  const std::string input(3 << 20, 'x');
  EXPECT_EQ(RunForOutput({{"cat"}}, {.input = input}).value(), input);
}

TEST(Subprocess, ReportsExitStreamsFolderAndEnvironment) {
  const std::string directory = NewTestDirectory();
  const RunResult result =
      yoke::Run({{"sh", "-c", "pwd; echo $A$HOME >&2; exit 3"}, directory, Environment{{"A", "b"}}})
          .value();
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_EQ(result.out, directory + "\n");
  EXPECT_EQ(result.err, "b\n");
}

TEST(Subprocess, RefusesWhatCannotFinish) {
  EXPECT_THAT(yoke::Run({{"no-such-program"}}), IsRefused("program_not_found"));
  EXPECT_THAT(yoke::Run({{"sleep", "100"}}, {.timeout = absl::Milliseconds(20)}),
              IsRefused("program_timed_out"));
  EXPECT_THAT(yoke::Run({{"yes"}}, {.max_output_bytes = 1000}),
              IsRefused("program_output_too_large"));
}

TEST(Subprocess, DoesNotWaitForAGrandchild) {
  EXPECT_EQ(RunForOutput({{"sh", "-c", "sleep 100 & echo hi"}}).value(), "hi\n");
}

TEST(Subprocess, ReadsLines) {
  Subprocess child = Subprocess::Start({{"printf", "a\\nb"}}, {.out = Streams::kPipe}).value();
  const absl::Time deadline = absl::Now() + absl::Seconds(30);
  EXPECT_EQ(child.ReadLine(deadline).value(), "a");
  EXPECT_EQ(child.ReadLine(deadline).value(), "b");
  EXPECT_TRUE(absl::IsOutOfRange(child.ReadLine(deadline).status()));
}

TEST(Process, StopsOnlyTheProcessThatWasMeant) {
  Subprocess child = Subprocess::Start({{"sleep", "100"}}, {}).value();
  const ProcessIdentity identity = IdentifyProcess(child.pid()).value();
  EXPECT_FALSE(StopProcess({identity.pid, identity.start_ticks + 1}, absl::Seconds(5)));
  EXPECT_TRUE(IsRunning(identity));
  EXPECT_TRUE(StopProcess(identity, absl::Seconds(5)));
  EXPECT_EQ(child.Wait(), 128 + 15);
}

}  // namespace
}  // namespace yoke
