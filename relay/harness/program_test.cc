#include "relay/harness/program.h"

#include <sys/stat.h>

#include <string>
#include <vector>

#include "base/json.h"
#include "base/testing.h"
#include "relay/harness/manifest_json.h"

namespace yoke {
namespace {

using ::absl_testing::IsOkAndHolds;
using ::testing::Key;
using ::testing::UnorderedElementsAre;

Environment Child(const Environment& parent, const std::vector<std::string>& extra = {},
                  const std::vector<std::string>& paying = {}) {
  Environment child =
      AgentEnvironment(*FindManifest("claude"), "/opt/bin/claude", parent, extra, paying);
  child.erase("PATH");
  return child;
}

TEST(AgentEnvironmentTest, PassesOnlyWhatIsListed) {
  EXPECT_THAT(Child({{"HOME", "/h"},
                     {"https_proxy", "p"},
                     {"LC_ALL", "C"},
                     {"CLAUDE_CONFIG_DIR", "/c"},
                     {"ANTHROPIC_MODEL", "opus"},
                     {"GIT_DIR", "/g"},
                     {"CODEX_API_KEY", "k"},
                     {"GITHUB_TOKEN", "t"},
                     {"MY_DATABASE", "d"}},
                    {"MY_*"}),
              UnorderedElementsAre(Key("HOME"), Key("https_proxy"), Key("LC_ALL"),
                                   Key("CLAUDE_CONFIG_DIR"), Key("MY_DATABASE")));
}

TEST(AgentEnvironmentTest, NeverPassesASessionsIdentity) {
  EXPECT_THAT(Child({{"CLAUDE_CODE_SESSION_ID", "s"},
                     {"CLAUDECODE", "1"},
                     {"CODEX_THREAD_ID", "t"},
                     {"YOKE_SESSION_ID", "y"},
                     {"YOKE_LAUNCH_TOKEN", "l"},
                     {"OTHER", "o"}},
                    {"*", "YOKE_SESSION_ID"}),
              UnorderedElementsAre(Key("OTHER")));
}

TEST(AgentEnvironmentTest, AKeyAndItsEndpointPassTogetherAndOnlyToPay) {
  const Environment parent = {{"ANTHROPIC_API_KEY", "k"}, {"ANTHROPIC_BASE_URL", "u"}};
  EXPECT_EQ(Child(parent), Environment());
  EXPECT_EQ(Child(parent, {"ANTHROPIC_*"}), Environment());
  EXPECT_EQ(Child(parent, {}, {"ANTHROPIC_API_KEY"}), parent);
  EXPECT_EQ(Child(parent, {"ANTHROPIC_API_KEY"}), parent);
  EXPECT_THAT(Child(parent, {"ANTHROPIC_BASE_URL"}),
              UnorderedElementsAre(Key("ANTHROPIC_BASE_URL")));
  EXPECT_THAT(Child({{"ANTHROPIC_API_KEY", ""}, {"ANTHROPIC_BASE_URL", "u"}}),
              UnorderedElementsAre(Key("ANTHROPIC_BASE_URL")));
}

TEST(FindAgentExecutableTest, PrefersPathThenInstallersThenBundles) {
  const Manifest agent = {.executable = "some-agent",
                          .bundled_candidates = {"~/.editor*/agent-*/some-agent"}};
  const std::string home = NewTestDirectory();
  const Environment parent = {{"HOME", home}, {"PATH", home + "/on-path"}};
  EXPECT_THAT(FindAgentExecutable(agent, parent), IsRefused("harness_cli_missing"));
  for (const std::string folder : {".editor-server/agent-1.2", ".local/bin", "on-path"}) {
    const std::string path = WriteTestFile(home, folder + "/some-agent", "");
    chmod(path.c_str(), 0755);
    EXPECT_THAT(FindAgentExecutable(agent, parent), IsOkAndHolds(path));
    EXPECT_EQ(FindExecutable("some-agent", AgentEnvironment(agent, path, parent, {})["PATH"]),
              path);
  }
}

TEST(ManifestJsonTest, StatesWakesAndTheLaunchEnvironment) {
  const Json claude = Json::parse(RenderManifestJson(*FindManifest("claude")));
  EXPECT_EQ(claude["agent_wake"]["idle_wake_mechanism"], "Monitor");
  EXPECT_EQ(claude["agent_wake"]["idle_wake_subscription_limit_seconds"], 1800);
  EXPECT_EQ(claude["cli"]["launch_environment"]["BASH_MAX_TIMEOUT_MS"], "3600000");
  EXPECT_EQ(claude["session_control"]["surfaces"]["claude-desktop"]["create"], "none");
  const Json codex = Json::parse(RenderManifestJson(*FindManifest("codex")));
  EXPECT_EQ(codex["agent_wake"]["idle_wake"], "none");
  EXPECT_EQ(codex["cli"]["launch_environment"], Json::object());
}

}  // namespace
}  // namespace yoke
