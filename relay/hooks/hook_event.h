// What an agent tells a hook and what a hook answers, in no vendor's terms.

#ifndef YOKE_RELAY_HOOKS_HOOK_EVENT_H_
#define YOKE_RELAY_HOOKS_HOOK_EVENT_H_

#include <cstdint>
#include <string>

namespace yoke {

enum class HookKind {
  kSessionStarted,
  kPrompt,
  kToolStarted,
  kToolFinished,
  kToolFailed,
  kPermissionAsked,
  kStopping,     // The turn is about to end, and the hook may keep it going.
  kTurnAborted,  // It ended by an interruption or an error.
  kSessionEnded,
};

// What a reply to an event can put before the model.
enum class HookCarries {
  kNothing,
  kOrientation,  // It reaches the model only if a prompt follows, so it must not hold mail.
  kEverything,
};

// Holds no prompt, command or tool output.
struct HookEvent {
  HookKind kind = HookKind::kSessionStarted;
  HookCarries carries = HookCarries::kNothing;
  std::string name;        // As the agent calls the event.
  std::string session_id;  // The conversation's; for a subagent, its root's.
  std::string surface;
  std::string directory;
  bool from_subagent = false;
  bool context_lost = false;  // The conversation was just compacted.
  std::string tool;
  int64_t duration_ms = 0;
  // Empty or zero when the agent does not say.
  std::string model;
  std::string effort;
  int64_t context_window = 0;
};

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_HOOK_EVENT_H_
