#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/registry.h"
#include "relay/harness/claude/hooks_setup.h"
#include "relay/hooks/harness_api.h"

namespace yoke {
namespace {

constexpr HookSubscription kSubscriptions[] = {
    {"SessionStart", HookKind::kSessionStarted, HookCarries::kOrientation},
    {"UserPromptSubmit", HookKind::kPrompt, HookCarries::kEverything},
    {"PreToolUse", HookKind::kToolStarted, HookCarries::kEverything},
    {"PermissionRequest", HookKind::kPermissionAsked},
    {"PostToolUse", HookKind::kToolFinished, HookCarries::kEverything},
    {"PostToolUseFailure", HookKind::kToolFailed, HookCarries::kEverything},
    {"Stop", HookKind::kStopping, HookCarries::kEverything},
    {"StopFailure", HookKind::kTurnAborted},
    {"SessionEnd", HookKind::kSessionEnded},
};

constexpr std::string_view kOtherEvents[] = {
    "ConfigChange",
    "CwdChanged",
    "DirectoryAdded",
    "Elicitation",
    "ElicitationResult",
    "FileChanged",
    "InstructionsLoaded",
    "Interrupt",
    "MessageDisplay",
    "Notification",
    "PermissionDenied",
    "PostCompact",
    "PostModelSwitch",
    "PostToolBatch",
    "PreCompact",
    "PreModelSwitch",
    "Setup",
    "SubagentStart",
    "SubagentStop",
    "TaskCompleted",
    "TaskCreated",
    "TeammateIdle",
    "UserPromptExpansion",
    "WorktreeCreate",
    "WorktreeRemove",
};

HookDamage Damage(HookFaultKind fault, std::string_view event) {
  if (fault == HookFaultKind::kByteOrderMark) return HookDamage::kNone;
  if (fault == HookFaultKind::kUnknownEvent) return HookDamage::kEntrySkipped;
  // These two may be what guards the permissions in the same file, so it trusts none of it.
  return event.empty() || event == "PreToolUse" || event == "PermissionRequest"
             ? HookDamage::kFileDropped
             : HookDamage::kEntrySkipped;
}

bool Wrote(const HookPayload& payload) {
  return !payload.Text("session_id").empty() && payload.Text("conversation_id").empty() &&
         payload.Text("turn_id").empty() &&
         payload.Text("transcript_path").find("/rollout-") == std::string_view::npos;
}

void Read(const HookPayload& payload, std::string_view origin, HookEvent& event) {
  ReadNestedHook(payload, event);
  event.effort = payload.Text("effort.level");
  event.context_window = payload.Number("context_window.context_window_size");
  if (origin.starts_with("claude-desktop")) event.surface = "claude-desktop";
  if (origin == "claude-vscode") event.surface = "claude-vscode";
}

std::vector<std::string> WorkerArguments(const HookFormat& format) {
  Json settings = Json::object();
  AddYokeHooks(format, HookLevel::kWorker, "", settings).IgnoreError();  // An empty file is valid.
  return {"--settings", DumpJson(settings)};
}

const Registered<HookHarness> kHooks({
    .id = "claude-code",
    .format = {.owner = "claude",
               .subscriptions = kSubscriptions,
               .other_events = kOtherEvents,
               .origin_variable = "CLAUDE_CODE_ENTRYPOINT",
               .damage = Damage},
    .project_file = ".claude/settings.json",
    .user_file = "settings.json",
    .skills_folder = ".claude/skills",
    .wrote = Wrote,
    .read = Read,
    .reply = NestedHookReply,
    .worker_arguments = WorkerArguments,
    .inspect = InspectClaudeSetup,
});

}  // namespace
}  // namespace yoke
