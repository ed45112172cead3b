// What the real agents are not easily made to write. The rest is in yoke/e2e/launch.

#include "relay/launcher/worker_reader.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/testing.h"

namespace yoke {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kClaudeDone = R"({"type":"result","is_error":false})";

struct Written {
  std::string_view surface = "claude-cli";
  std::string_view model;
  std::string output;
  std::string errors;
  int exit_code = 0;
};

launcher::Progress Read(const Written& written) {
  fleet::Selection asked;
  asked.set_surface(written.surface);
  asked.set_model(written.model);
  WorkerReader reader(*FindWorkerHarness(written.surface), asked, "launch");
  reader.ReadOutput(written.output, absl::FromUnixSeconds(1000));
  reader.Finish(written.exit_code, written.errors, absl::FromUnixSeconds(1000));
  launcher::Progress progress;
  reader.Describe(progress);
  return progress;
}

std::string Init(std::string_view model, std::string_view session = "s1") {
  return absl::StrCat(R"({"type":"system","subtype":"init","session_id":")", session,
                      R"(","model":")", model, "\"}\n");
}

std::string Reply(std::string_view model, std::string_view parent = "null") {
  return absl::StrCat(R"({"type":"assistant","parent_tool_use_id":)", parent,
                      R"(,"message":{"content":[],"model":")", model, "\"}}\n");
}

TEST(WorkerReader, TellsAnotherModelFromAnotherSpelling) {
  const auto code = [](std::string_view announced, std::string_view served) {
    return Read({.output = absl::StrCat(Init(announced), Reply(served), kClaudeDone)})
        .failure()
        .code();
  };
  EXPECT_EQ(code("us.anthropic.claude-opus-5-v1:0", "claude-opus-5"), "");
  EXPECT_EQ(code("claude-opus-5@20260101", "claude-opus-5-20260101"), "");
  EXPECT_EQ(code("claude-sonnet-4-6[1m]", "claude-sonnet-4-6"), "");
  EXPECT_EQ(code("claude-opus-5", "claude-opus-5-6"), "model_combo_unsupported");
  EXPECT_EQ(code("claude-opus-5-6", "claude-opus-5"), "model_combo_unsupported");
}

TEST(WorkerReader, LetsASubagentUseAnyModel) {
  const launcher::Progress progress =
      Read({.output = absl::StrCat(Init("claude-opus-5"), Reply("claude-opus-5"),
                                   Reply("claude-haiku-4-5", "\"toolu_1\""), kClaudeDone)});
  EXPECT_FALSE(progress.has_failure());
  EXPECT_EQ(progress.served().model(), "claude-opus-5");
}

TEST(WorkerReader, ARejectionThatTheWorkerGetsPastDoesNotEmptyThePool) {
  const launcher::Progress progress = Read(
      {.output = absl::StrCat(
           Init("claude-opus-5"),
           R"({"type":"rate_limit_event","rate_limit_info":{"status":"rejected","isUsingOverage":true}})",
           "\n", kClaudeDone)});
  EXPECT_FALSE(progress.has_failure());
  EXPECT_TRUE(progress.meter().refusals().empty());
}

TEST(WorkerReader, ExitingWellIsNotFinishing) {
  EXPECT_EQ(Read({.output = Init("claude-opus-5")}).failure().code(), "worker_failed");
  EXPECT_EQ(Read({.output = absl::StrCat(Init("m"), kClaudeDone), .exit_code = 3})
                .failure()
                .vendor_message(),
            "exit code 3");
}

TEST(WorkerReader, SkipsAnEndlessLineAndAnIdThatIsAPath) {
  const launcher::Progress progress =
      Read({.output =
                absl::StrCat(std::string(WorkerReader::kMaxLineBytes + 1, 'x'), "\n",
                             Init("m", "../../x"), Init("m", "s2"), Init("m", "s3"), kClaudeDone)});
  EXPECT_EQ(progress.session_id(), "s2");
  EXPECT_FALSE(progress.has_failure());
}

TEST(WorkerReader, MasksAKeyInTheVendorsMessage) {
  const std::string key = absl::StrCat("sk-ant-api03-", "Zx9Qw7Lm2Vb4Np6Rt8Yk1Hd3Fg5Js0AcXe7Uo2Wi");
  const launcher::Failure failure = Read({.errors = "bad key " + key, .exit_code = 1}).failure();
  EXPECT_THAT(failure.vendor_message(), HasSubstr("bad key"));
  EXPECT_THAT(failure.vendor_message(), Not(HasSubstr(key)));
}

TEST(WorkerReader, ReadsCursorsRefusals) {
  const auto code = [](const std::string& errors) {
    return Read({.surface = "cursor-cli", .errors = errors, .exit_code = 1}).failure().code();
  };
  EXPECT_EQ(code("Cannot use this model: x. Available models: auto"), "model_combo_unsupported");
  EXPECT_EQ(code("Error: Authentication required."), "signed_out");
  EXPECT_EQ(code("You've hit your usage limit"), "quota_exhausted");
}

}  // namespace
}  // namespace yoke
