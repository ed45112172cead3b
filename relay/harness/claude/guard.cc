// Claude Code in a restricted run. It is told to refuse whatever would need permission, and only
// the guard's approval gives that.

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "base/json.h"
#include "base/registry.h"
#include "relay/guard/guard_harness.h"

namespace yoke {
namespace {

using Kind = ToolAction::Kind;

Json Hook(const std::string& command) {
  const Json hook = {{"type", "command"}, {"command", command}};
  return Json::array({Json{{"hooks", Json::array({hook})}}});
}

// The project's settings came with the files, so they are not loaded. The sandbox applies where
// bubblewrap and socat are installed.
std::vector<std::string> Options(const GuardHooks& hooks) {
  const Json settings = {
      {"disableAllHooks", false},
      {"hooks",
       {{"UserPromptSubmit", Hook(hooks.on_prompt)}, {"PreToolUse", Hook(hooks.before_tool)}}},
      {"sandbox",
       {{"enabled", true},
        {"autoAllowBashIfSandboxed", false},
        {"allowUnsandboxedCommands", false},
        {"failIfUnavailable", false}}}};
  return {"--tools=Bash,Read,Glob,Grep,Edit,Write,NotebookEdit",
          "--permission-mode=dontAsk",
          "--setting-sources=user",
          "--strict-mcp-config",
          "--disable-slash-commands",
          "--settings",
          DumpJson(settings)};
}

ToolAction ReadCall(std::string_view tool, const Json& input) {
  const auto with = [&](Kind kind, std::string_view key) {
    return ToolAction{kind, std::string(StringMember(input, key))};
  };
  if (tool == "Bash" && Member(input, "dangerouslyDisableSandbox") != true) {
    return with(Kind::kCommand, "command");
  }
  if (tool == "Read") return with(Kind::kRead, "file_path");
  if (tool == "Edit" || tool == "Write") return with(Kind::kEdit, "file_path");
  if (tool == "NotebookEdit") return with(Kind::kEdit, "notebook_path");
  if (tool != "Glob" && tool != "Grep") return {};
  const std::string_view glob = tool == "Glob" ? StringMember(input, "pattern") : "";
  if (glob.starts_with('/') || glob.starts_with('~') || absl::StrContains(glob, "..")) {
    return with(Kind::kRead, "pattern");
  }
  return StringMember(input, "path").empty() ? ToolAction{Kind::kRead, "."}
                                             : with(Kind::kRead, "path");
}

const Registered<GuardHarness> kGuard({
    .surface = "claude-cli",
    .own_names = {".claude.json", ".mcp.json"},
    .options = Options,
    .read_call = ReadCall,
    .approval = R"({"hookSpecificOutput":{"hookEventName":"PreToolUse",)"
                R"("permissionDecision":"allow"}})",
});

}  // namespace
}  // namespace yoke
