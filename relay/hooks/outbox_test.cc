#include "relay/hooks/outbox.h"

#include <atomic>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace yoke {
namespace {

hooks::Report Numbered(int writer, int number) {
  hooks::Report report;
  report.set_session_id("session");
  report.set_pid(writer);
  report.set_at_micros(number);
  return report;
}

TEST(OutboxTest, EachReportArrivesOnceAndInOrderThoughRepliesAreLost) {
  constexpr int kWriters = 4;
  constexpr int kEach = 500;
  const Outbox outbox(NewTestDirectory() + "/local");
  std::atomic<int> running = kWriters;
  std::vector<std::jthread> writers(kWriters);
  for (int writer = 0; writer < kWriters; ++writer) {
    writers[writer] = std::jthread([&, writer] {
      for (int i = 0; i < kEach; ++i) ABSL_EXPECT_OK(outbox.Append(Numbered(writer, i)));
      --running;
    });
  }

  std::map<std::string, std::string> seen;
  std::vector<int> next(kWriters);
  const auto send = [&](const std::string& id, const hooks::Reports& batch) {
    const auto [earlier, is_new] = seen.emplace(id, batch.SerializeAsString());
    EXPECT_EQ(earlier->second, batch.SerializeAsString());
    if (!is_new) return absl::OkStatus();
    for (const auto& report : batch.reports()) EXPECT_EQ(report.at_micros(), next[report.pid()]++);
    return absl::UnavailableError("the reply was lost");
  };
  while (running > 0 || outbox.Backlog() > 0) outbox.Drain(send).IgnoreError();
  EXPECT_THAT(next, testing::Each(kEach));
}

TEST(OutboxTest, ALineCutAnywhereCostsOnlyItself) {
  const std::string folder = NewTestDirectory();
  ABSL_ASSERT_OK(Outbox(folder).Append(Numbered(1, 77)));
  const std::string line = ReadFile(folder + "/outbox").value();
  for (size_t cut = 0; cut < line.size(); ++cut) {
    for (const hooks::Report& report : ReadOutbox(line.substr(0, cut) + line)) {
      EXPECT_EQ(report.at_micros(), 77);
    }
    EXPECT_FALSE(ReadOutbox(line.substr(0, cut) + line).empty());
  }
}

}  // namespace
}  // namespace yoke
