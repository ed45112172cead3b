#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/registry.h"
#include "relay/harness/codex/hooks_trust.h"
#include "relay/hooks/harness_api.h"

namespace yoke {
namespace {

// It warns about more than three seconds for the last two.
constexpr HookSubscription kSubscriptions[] = {
    {"SessionStart", HookKind::kSessionStarted, HookCarries::kOrientation},
    {"UserPromptSubmit", HookKind::kPrompt, HookCarries::kEverything},
    {"PreToolUse", HookKind::kToolStarted, HookCarries::kEverything},
    {"PermissionRequest", HookKind::kPermissionAsked},
    {"PostToolUse", HookKind::kToolFinished, HookCarries::kEverything},
    {"Stop", HookKind::kStopping, HookCarries::kEverything},
    {"Interrupt", HookKind::kTurnAborted, HookCarries::kNothing, 3},
    {"SessionEnd", HookKind::kSessionEnded, HookCarries::kNothing, 3},
};
constexpr std::string_view kOtherEvents[] = {"PostCompact", "PreCompact", "SubagentStart",
                                             "SubagentStop"};
constexpr std::string_view kTopLevelKeys[] = {"description", "hooks"};

HookDamage Damage(HookFaultKind fault, std::string_view) {
  return fault == HookFaultKind::kUnknownEvent || fault == HookFaultKind::kWrongForm
             ? HookDamage::kEntrySkipped
             : HookDamage::kFileDropped;
}

bool Wrote(const HookPayload& payload) {
  return !payload.Text("turn_id").empty() ||
         absl::StrContains(payload.Text("transcript_path"), "/rollout-");
}

void Read(const HookPayload& payload, std::string_view origin, HookEvent& event) {
  ReadNestedHook(payload, event);
  if (absl::StrContainsIgnoreCase(origin, "desktop")) event.surface = "codex-desktop";
  if (absl::StrContainsIgnoreCase(origin, "vscode")) event.surface = "codex-vscode";
}

std::vector<std::string> WorkerArguments(const HookFormat& format) {
  std::vector<std::string> arguments;
  for (const HookSubscription& each : format.subscriptions) {
    // A JSON string is also a TOML string.
    const std::string command = DumpJson(YokeHookCommand(format, each.event, HookLevel::kWorker));
    arguments.emplace_back("-c");
    arguments.push_back(absl::StrCat("hooks.", each.event, "=[{hooks=[{type=\"command\",command=",
                                     command, ",timeout=", each.timeout_seconds, "}]}]"));
  }
  return arguments;
}

const Registered<HookHarness> kHooks({
    .id = "codex",
    .format = {.owner = "codex",
               .subscriptions = kSubscriptions,
               .other_events = kOtherEvents,
               .top_level_keys = kTopLevelKeys,
               .origin_variable = "CODEX_INTERNAL_ORIGINATOR_OVERRIDE",
               .damage = Damage},
    .project_file = ".codex/hooks.json",
    .user_file = "hooks.json",
    .server_argument = "app-server",
    .wrote = Wrote,
    .read = Read,
    .reply = NestedHookReply,
    .worker_arguments = WorkerArguments,
    .inspect = InspectCodexTrust,
});

}  // namespace
}  // namespace yoke
