// How one agent is restricted. Its folder adds a Registered<GuardHarness>; link
// //relay/harness:all_guard to have them. An agent without one takes no restricted run.

#ifndef YOKE_RELAY_GUARD_GUARD_HARNESS_H_
#define YOKE_RELAY_GUARD_GUARD_HARNESS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/registry.h"

namespace yoke {

// What a call of one of the agent's tools would do.
struct ToolAction {
  enum class Kind : uint8_t { kUnknown, kHarmless, kRead, kEdit, kPatch, kCommand };

  Kind kind = Kind::kUnknown;
  std::string subject;  // The path, the patch or the command.
};

// Shell commands, for the agent to run as hooks.
struct GuardHooks {
  std::string on_prompt;
  std::string before_tool;  // Exits 2, with a reason on stderr, to refuse the call.
};

struct GuardHarness {
  std::string_view surface;  // "claude-cli"
  // The files through which a project configures it, besides its manifest's folder. In lower case.
  std::vector<std::string_view> own_names;
  // In place of the permission bypass: the hooks, its sandbox, and as few tools as will do.
  std::vector<std::string> (*options)(const GuardHooks&) = nullptr;
  ToolAction (*read_call)(std::string_view tool, const Json& input) = nullptr;
  std::string_view approval;  // What the hook prints to let a call through.
};

inline const GuardHarness* FindGuardHarness(std::string_view surface) {
  for (const GuardHarness& harness : Registered<GuardHarness>::All()) {
    if (harness.surface == surface) return &harness;
  }
  return nullptr;
}

}  // namespace yoke

#endif  // YOKE_RELAY_GUARD_GUARD_HARNESS_H_
