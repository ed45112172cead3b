// Codex in a restricted run. Its sandbox keeps writes in the folder and shuts the network, but
// would let it delete there.

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/registry.h"
#include "relay/guard/guard_harness.h"

namespace yoke {
namespace {

using Kind = ToolAction::Kind;

// A JSON string is also a TOML string.
std::string Hook(std::string_view event, const std::string& command) {
  return absl::StrCat("hooks.", event, R"(=[{hooks=[{type="command",command=)", DumpJson(command),
                      "}]}]");
}

std::vector<std::string> Options(const GuardHooks& hooks) {
  std::vector<std::string> words = {"--sandbox", "workspace-write"};
  for (const std::string& setting : std::vector<std::string>{
           R"(approval_policy="never")", "sandbox_workspace_write.network_access=false",
           "sandbox_workspace_write.writable_roots=[]", R"(web_search="disabled")",
           "features.hooks=true", Hook("UserPromptSubmit", hooks.on_prompt),
           Hook("PreToolUse", hooks.before_tool)}) {
    words.insert(words.end(), {"-c", setting});
  }
  return words;
}

ToolAction ReadCall(std::string_view tool, const Json& input) {
  const std::string command(StringMember(input, "command"));
  if (tool == "Bash") return {Kind::kCommand, command};
  if (tool == "apply_patch") return {Kind::kPatch, command};
  if (tool == "view_image") return {Kind::kRead, std::string(StringMember(input, "path"))};
  return {tool == "update_plan" ? Kind::kHarmless : Kind::kUnknown};
}

const Registered<GuardHarness> kGuard({
    .surface = "codex-cli",
    .options = Options,
    .read_call = ReadCall,
});

}  // namespace
}  // namespace yoke
