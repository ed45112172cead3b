#include "relay/hooks/agent_process.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/process_arguments/process_arguments.h"

namespace yoke {

std::optional<ProcessIdentity> FindAgentProcess(const DecodedHook& hook, int hook_pid) {
  const Manifest& manifest = hook.harness->manifest();
  if (hook.event.surface != manifest.cli_surface()) return std::nullopt;
  // Installers also keep the program under its version, in a folder named for the agent.
  const auto names_agent = [&](std::string_view path) {
    return Basename(path) == manifest.executable ||
           absl::StrContains(path, absl::StrCat("/", manifest.executable, "/versions/"));
  };
  std::optional<ProcessIdentity> process = ParentProcess(hook_pid);
  for (int shells = 0; process && shells <= 2; ++shells, process = ParentProcess(process->pid)) {
    const std::vector<std::string> words = ProcessArguments(process->pid);
    if (words.size() > 2 && words[0].ends_with("sh") && words[1].starts_with('-') &&
        words[1].ends_with('c')) {
      continue;
    }
    const bool is_agent = (!words.empty() && names_agent(words[0])) ||
                          (words.size() > 1 && names_agent(words[1]));  // After an interpreter.
    const bool shared = std::ranges::count(words, hook.harness->server_argument) > 0;
    return is_agent && !shared ? process : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace yoke
