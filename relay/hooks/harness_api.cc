#include "relay/hooks/harness_api.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/json.h"
#include "base/refusal.h"
#include "base/registry.h"

namespace yoke {
namespace {

// An id becomes a file's name.
bool IsSessionId(std::string_view id) {
  return !id.empty() && id.size() <= 128 && std::ranges::all_of(id, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_';
  });
}

}  // namespace

std::string HookHarness::UserFile(const Environment& environment) const {
  return JoinPath(manifest().Home(environment), user_file);
}

std::vector<const HookHarness*> AllHookHarnesses() {
  std::vector<const HookHarness*> all;
  for (const HookHarness& harness : Registered<HookHarness>::All()) all.push_back(&harness);
  std::ranges::sort(all, {}, &HookHarness::id);
  return all;
}

const HookHarness* FindHookHarness(std::string_view name) {
  const Manifest* manifest = FindManifest(name);
  for (const HookHarness& harness : Registered<HookHarness>::All()) {
    if (manifest != nullptr && harness.id == manifest->id) return &harness;
  }
  return nullptr;
}

absl::StatusOr<std::optional<DecodedHook>> DecodeHook(std::string_view json,
                                                      std::string_view event_name,
                                                      std::string_view owner,
                                                      std::string_view origin) {
  ABSL_ASSIGN_OR_RETURN(const HookPayload payload, HookPayload::Parse(json));
  const HookHarness* harness = FindHookHarness(owner);
  if (harness == nullptr) {
    const auto& all = Registered<HookHarness>::All();
    const auto writer = std::ranges::find_if(all, [&](auto& each) { return each.wrote(payload); });
    if (writer != all.end()) harness = &*writer;
  } else if (!harness->wrote(payload)) {
    // An agent that uses the other format runs this file besides its own.
    for (const HookHarness& other : Registered<HookHarness>::All()) {
      if (other.format.nested != harness->format.nested && other.wrote(payload)) {
        return std::nullopt;
      }
    }
  }

  HookEvent event;
  if (harness != nullptr) harness->read(payload, origin, event);
  if (harness == nullptr || !IsSessionId(event.session_id)) {
    return Refusal("hook_payload_invalid", "The hook's input holds no usable session id.",
                   "Pass the agent's payload on standard input.",
                   absl::StatusCode::kInvalidArgument);
  }
  event.name = payload.Text("hook_event_name");
  if (event.name.empty()) event.name = event_name;
  for (const HookSubscription& subscription : harness->format.subscriptions) {
    if (subscription.event != event.name) continue;
    event.kind = subscription.kind;
    event.carries = subscription.carries;
    if (event.surface.empty()) event.surface = harness->manifest().cli_surface();
    return DecodedHook{harness, std::move(event)};
  }
  return std::nullopt;
}

void ReadNestedHook(const HookPayload& payload, HookEvent& event) {
  event.session_id = payload.Text("session_id");
  event.directory = payload.Text("cwd");
  event.from_subagent = !payload.Text("agent_id").empty();
  event.context_lost = payload.Text("source") == "compact";
  event.tool = payload.Text("tool_name");
  event.duration_ms = payload.Number("duration_ms");
  event.model = payload.Text("model");
}

std::string NestedHookReply(const HookEvent& event, std::string_view text) {
  if (event.kind == HookKind::kStopping) return DumpJson({{"decision", "block"}, {"reason", text}});
  return DumpJson(
      {{"hookSpecificOutput", {{"hookEventName", event.name}, {"additionalContext", text}}}});
}

}  // namespace yoke
