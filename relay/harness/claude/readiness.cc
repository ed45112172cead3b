#include "relay/hooks/readiness.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/json.h"
#include "base/process_arguments/process_arguments.h"

namespace yoke {
namespace {

constexpr std::string_view kId = "claude-code";

// Its command line outranks the mode in its settings, and adds to their allow rules.
bool StartedWithLeave(const Environment& environment) {
  int pid = 0;
  if (!absl::SimpleAtoi(GetEnv(environment, "CLAUDE_PID"), &pid)) return false;
  bool allowing = false;
  for (const std::string& word : ProcessArguments(pid)) {
    if (word == "--dangerously-skip-permissions" || word == "bypassPermissions" ||
        word == "--permission-mode=bypassPermissions") {
      return true;
    }
    if (word.starts_with('-')) {
      allowing = word.starts_with("--allowedTools") || word.starts_with("--allowed-tools");
    }
    if (allowing && (word == "Bash" || absl::StrContains(word, "Bash(yoke *)") ||
                     absl::StrContains(word, "Bash(yoke:*)"))) {
      return true;
    }
  }
  return false;
}

std::vector<SetupFinding> CommandObstacles(const HookSite& site) {
  const HookHarness& harness = *FindHookHarness(kId);
  std::vector<SetupFinding> findings = harness.inspect(harness, site);
  const bool has_leave = StartedWithLeave(site.environment);
  // A rule that stops the command holds in every mode.
  std::erase_if(findings, [&](const SetupFinding& finding) {
    return finding.code != "commands_not_allowed" ||
           (has_leave && !finding.message.starts_with("A rule"));
  });
  return findings;
}

std::vector<SetupFinding> BypassObstacles(const Environment& environment) {
  const std::string path = FindHookHarness(kId)->UserFile(environment);
  const Json settings = ReadJsonFile(path).value_or(Json());
  if (Member(Member(settings, "permissions"), "disableBypassPermissionsMode") == "disable") {
    return {
        {"permission_bypass_disabled",
         path + " forbids bypassing permissions, so launched workers cannot run their commands.",
         "Remove \"disableBypassPermissionsMode\" from it."}};
  }
  if (RunningAsRoot()) {
    return {{"running_as_root", "Claude Code will not run unattended as root.",
             "Run `yoke onboard` as an ordinary user, and launch from there."}};
  }
  if (Member(settings, "skipDangerousModePermissionPrompt") == true) return {};
  return {
      {"permission_bypass_unaccepted",
       "Claude Code's disclaimer is not accepted, so it refuses background sessions that bypass "
       "permissions. Launched workers do not need it.",
       "Run `claude --dangerously-skip-permissions` once, and accept the prompt."}};
}

const Registered<Readiness> kReadiness({kId, true, &CommandObstacles, &BypassObstacles});

}  // namespace
}  // namespace yoke
