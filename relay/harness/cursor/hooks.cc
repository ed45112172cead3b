#include <string>
#include <string_view>

#include "base/json.h"
#include "base/registry.h"
#include "relay/hooks/harness_api.h"

namespace yoke {
namespace {

// A headless run has no prompt or stop event, so its start has to carry mail as well.
constexpr HookSubscription kSubscriptions[] = {
    {"sessionStart", HookKind::kSessionStarted, HookCarries::kEverything},
    {"beforeSubmitPrompt", HookKind::kPrompt},
    {"preToolUse", HookKind::kToolStarted},
    {"postToolUse", HookKind::kToolFinished, HookCarries::kEverything},
    {"postToolUseFailure", HookKind::kToolFailed},
    {"stop", HookKind::kStopping, HookCarries::kEverything},
    {"sessionEnd", HookKind::kSessionEnded},
};
constexpr std::string_view kOtherEvents[] = {
    "afterAgentResponse",   "afterAgentThought", "afterFileEdit",      "afterMCPExecution",
    "afterShellExecution",  "afterTabFileEdit",  "beforeMCPExecution", "beforeReadFile",
    "beforeShellExecution", "beforeTabFileRead", "preCompact",         "subagentStart",
    "subagentStop",         "workspaceOpen",
};

HookDamage Damage(HookFaultKind, std::string_view) { return HookDamage::kFileDropped; }

bool Wrote(const HookPayload& payload) { return !payload.Text("conversation_id").empty(); }

void Read(const HookPayload& payload, std::string_view, HookEvent& event) {
  event.session_id = payload.Text("conversation_id");
  event.directory = payload.Text("workspace_roots.0");
  event.tool = payload.Text("tool_name");
  event.duration_ms = payload.Number("duration");
  event.model = payload.Text("model");
  // The command line's versions are dates; the editor's are not.
  const std::string_view version = payload.Text("cursor_version");
  if (!version.empty() && version.find('.') != 4) event.surface = "cursor-desktop";
}

std::string Reply(const HookEvent& event, std::string_view text) {
  const bool stopping = event.kind == HookKind::kStopping;
  return DumpJson({{stopping ? "followup_message" : "additional_context", text}});
}

const Registered<HookHarness> kHooks({
    .id = "cursor",
    .format = {.owner = "cursor",
               .nested = false,
               .subscriptions = kSubscriptions,
               .other_events = kOtherEvents,
               .damage = Damage},
    .project_file = ".cursor/hooks.json",
    .user_file = "hooks.json",
    .wrote = Wrote,
    .read = Read,
    .reply = Reply,
});

}  // namespace
}  // namespace yoke
