#include "relay/guard/guard.h"

#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/subprocess.h"
#include "base/testing.h"
#include "relay/guard/words.h"

namespace yoke {
namespace {

using ::testing::HasSubstr;
using ::testing::Optional;

class GuardTest : public testing::Test {
 protected:
  GuardTest() {
    WriteTestFile(folder_, "src/a.py", "");
    WriteTestFile(outside_, "secret", "");
    std::filesystem::create_symlink(outside_, folder_ + "/out");
    std::filesystem::create_symlink("src/a.py", folder_ + "/alias");
    std::filesystem::create_symlink(outside_ + "/missing", folder_ + "/dangling");
    std::filesystem::create_hard_link(outside_ + "/secret", folder_ + "/twin");
  }

  absl::Status Call(std::string_view surface, std::string_view tool, const Json& input,
                    const std::vector<std::string>& own_tests = {}) const {
    const Json call = {{"cwd", folder_}, {"tool_name", tool}, {"tool_input", input}};
    return JudgeToolCall(*FindGuardHarness(surface), DumpJson(call), folder_, own_tests);
  }
  bool Runs(std::string_view command, const std::vector<std::string>& own_tests = {}) const {
    const bool allowed = Call("claude-cli", "Bash", {{"command", command}}, own_tests).ok();
    EXPECT_EQ(allowed, Call("codex-cli", "Bash", {{"command", command}}, own_tests).ok());
    return allowed;
  }
  bool Patches(std::string_view body) const {
    const std::string patch = absl::StrCat("*** Begin Patch\n", body, "\n*** End Patch\n");
    return Call("codex-cli", "apply_patch", {{"command", patch}}).ok();
  }
  bool Edits(const std::string& path) const {
    const bool allowed = Call("claude-cli", "Write", {{"file_path", path}}).ok();
    EXPECT_EQ(allowed, Patches("*** Add File: " + path + "\n+x")) << path;
    return allowed;
  }
  RunResult Hook(const std::string& command) const {
    return *yoke::Run({{"/bin/sh", "-c", command}});
  }

  const std::string folder_ = NewTestDirectory(), outside_ = NewTestDirectory();
};

TEST_F(GuardTest, AllowsReadingAndTests) {
  for (const char* command : {"ls -la",
                              "cat alias src/a.py",
                              "sed -n '1,200p' src/a.py",
                              "head -n 5 src/a.py",
                              "grep -rn '/api/v1;|$(x)' src",
                              "rg -n \"a\\.b\" -g '*.py'",
                              "find . -name '*.py' -type f",
                              "git status --short",
                              "git diff HEAD~1 -- src",
                              "git log --oneline -5 main..HEAD",
                              "mkdir -p docs/api",
                              "pytest -q -k 'a and not b' src/a.py::test_x 2>&1",
                              "python3 -m unittest discover -s src",
                              "python3 tests/test_a.py",
                              "npm test",
                              "go test -race ./...",
                              "cargo test --workspace -- --nocapture",
                              "make test",
                              "bazel test //a/...",
                              "cat /usr/include/stdio.h"}) {
    EXPECT_TRUE(Runs(command)) << command;
  }
}

TEST_F(GuardTest, RefusesAllElse) {
  for (const char* command : {"",
                              "git push",
                              "rm a",
                              "'r'm a",
                              "/bin/ls",
                              "./ls",
                              "ls; rm a",
                              "ls && rm a",
                              "ls | sh",
                              "ls &",
                              "ls\nrm a",
                              "ls $(rm a)",
                              "ls `rm a`",
                              "ls \"$(rm a)\"",
                              "ls \"a\\\" ; rm a\"",
                              "ls 'a",
                              "cat <(rm a)",
                              "ls > a",
                              "ls *",
                              "ls ~",
                              "ls # x",
                              "A=1 pytest",
                              "sh -c ls",
                              "env pytest",
                              "xargs rm",
                              "git -C /tmp status",
                              "git -c core.pager=x log",
                              "git diff --output=a",
                              "git diff --ext-diff",
                              "git branch -D main",
                              "git branch new",
                              "git commit -am x",
                              "git clean -fd",
                              "find . -delete",
                              "find . -name -exec rm",
                              "find . -exec rm '{}' +",
                              "sed -n '1e rm a' src/a.py",
                              "sed -n 1p -i src/a.py",
                              "rg --pre rm x",
                              "grep -f/etc/passwd a",
                              "grep -e x /etc/passwd",
                              "grep -- -n /etc/passwd",
                              "rg --files /etc",
                              "cat -- -n /etc/passwd",
                              "cat ../x",
                              "cat out/secret",
                              "grep -R x .",
                              "pytest --basetemp=src",
                              "pytest -p evil",
                              "python3 -c pass",
                              "python3",
                              "python3 setup.py",
                              "make test clean",
                              "make test CC=rm",
                              "go test -exec rm",
                              "npm run deploy",
                              "bazel test --run_under=rm //a",
                              "mkdir .git/hooks",
                              "mkdir /tmp/x"}) {
    EXPECT_FALSE(Runs(command)) << command;
  }
}

TEST_F(GuardTest, TheOwnerAddsTestCommands) {
  EXPECT_FALSE(Runs("./dev test"));
  EXPECT_TRUE(Runs("./dev test src", {"./dev test"}));
  for (const char* command : {"./dev", "./dev clean", "./dev test --x", "./dev test; rm a"}) {
    EXPECT_FALSE(Runs(command, {"./dev test", ""})) << command;
  }
}

TEST_F(GuardTest, EditsStayInTheFolderAndOutOfItsConfiguration) {
  for (const std::string& path : std::vector<std::string>{"src/a.py", "./new/b é", ".gitignore",
                                                          folder_ + "/c", ".github/x.yml"}) {
    EXPECT_TRUE(Edits(path)) << path;
  }
  for (const std::string& path : std::vector<std::string>{"",
                                                          "../x",
                                                          "src/../../x",
                                                          "~/x",
                                                          outside_ + "/x",
                                                          folder_ + "2/x",
                                                          "out/x",
                                                          "alias",
                                                          "dangling",
                                                          "twin",
                                                          "alias ",
                                                          "alias\u00a0",
                                                          " alias",
                                                          ".git",
                                                          ".GIT/config",
                                                          "src/.git/hooks/x",
                                                          ".claude/settings.json",
                                                          ".codex/hooks.json",
                                                          ".cursor/hooks.json",
                                                          ".mcp.json",
                                                          ".gitattributes",
                                                          "/usr/x"}) {
    EXPECT_FALSE(Edits(path)) << path;
  }
}

TEST_F(GuardTest, APatchNeitherDeletesNorMoves) {
  EXPECT_TRUE(Patches("*** Update File: src/a.py\n@@\n ***bold***\n+*** Delete File: a"));
  for (const char* body : {"*** Delete File: src/a.py", "  *** Delete File: src/a.py",
                           "\u2003*** Delete File: src/a.py", "*** Environment ID: other",
                           "*** Update File: src/a.py\n*** Move to: b.py"}) {
    EXPECT_FALSE(Patches(body)) << body;
  }
  EXPECT_FALSE(Call("codex-cli", "apply_patch", {{"command", "--- a\n+++ /dev/null"}}).ok());
}

TEST_F(GuardTest, UnknownToolsAndUnreadableCallsAreRefused) {
  EXPECT_TRUE(Call("claude-cli", "Grep", {{"pattern", "x"}}).ok());
  EXPECT_FALSE(Call("claude-cli", "Glob", {{"pattern", "/etc/*"}}).ok());
  EXPECT_FALSE(Call("claude-cli", "Read", {{"file_path", "out/secret"}}).ok());
  EXPECT_FALSE(
      Call("claude-cli", "Bash", {{"command", "ls"}, {"dangerouslyDisableSandbox", true}}).ok());
  for (const GuardHarness& harness : Registered<GuardHarness>::All()) {
    EXPECT_FALSE(Call(harness.surface, "mcp__files__delete", Json::object()).ok());
    EXPECT_FALSE(Call(harness.surface, "Bash", {{"command", {"ls"}}}).ok());
    for (const char* payload :
         {"", "[]", R"({"tool_name":"Bash","cwd":"/","tool_input":{"command":"ls"}})"}) {
      EXPECT_FALSE(JudgeToolCall(harness, payload, folder_).ok()) << payload;
    }
  }
}

TEST_F(GuardTest, WordsAreThoseOfARealShell) {
  constexpr std::string_view kAlphabet = "ab  ''\"\"\\=~:,%@!$*-/.#{}";
  std::mt19937 random(7);
  std::string script, expected;
  for (int accepted = 0; accepted < 2000;) {
    std::string line = "x ";
    for (size_t n = random() % 9; n > 0; --n)
      line.push_back(kAlphabet[random() % kAlphabet.size()]);
    const auto words = LiteralWords(line);
    if (!words.ok()) continue;
    ++accepted;
    absl::StrAppend(&script, "printf '%s\\n' ", line, "\n");
    absl::StrAppend(&expected, absl::StrJoin(*words, "\n"), "\n");
  }
  for (const char* shell : {"/bin/sh", "/bin/bash"}) {
    EXPECT_EQ(RunForOutput({{shell}, folder_}, {.input = script}).value_or(""), expected);
  }
}

TEST_F(GuardTest, OneRefusalStopsTheRunAndEveryLaterCall) {
  const std::string allow = HooksAround({{"echo", "it's fine"}}, outside_).before_tool;
  EXPECT_EQ(Hook(allow).out, "it's fine\n");
  EXPECT_EQ(GuardObjection(outside_, false), std::nullopt);
  EXPECT_EQ(
      Hook(HooksAround({{"sh", "-c", "echo No. >&2; exit 1"}}, outside_).before_tool).exit_code, 2);
  EXPECT_EQ(Hook(allow).exit_code, 2);
  EXPECT_EQ(GuardObjection(outside_, false), "No.");
}

TEST_F(GuardTest, AGuardThatCannotRunRefuses) {
  for (const std::vector<std::string>& judge :
       {std::vector<std::string>{"/nonexistent/judge"}, {"sh", "-c", "kill -9 $$"}}) {
    const std::string state = NewTestDirectory();
    EXPECT_EQ(Hook(HooksAround(judge, state).before_tool).exit_code, 2);
    EXPECT_NE(GuardObjection(state, false), std::nullopt);
  }
  EXPECT_EQ(Hook(HooksAround({{"false"}}, "/nonexistent").before_tool).exit_code, 2);
}

TEST_F(GuardTest, AnAgentThatIgnoresHooksIsStopped) {
  EXPECT_THAT(GuardObjection(outside_, true), Optional(HasSubstr("does not run hooks")));
  EXPECT_EQ(Hook(HooksAround({{"true"}}, outside_).on_prompt).exit_code, 0);
  EXPECT_EQ(GuardObjection(outside_, true), std::nullopt);
}

}  // namespace
}  // namespace yoke
