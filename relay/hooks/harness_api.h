// What an agent's folder supplies so that its hooks run through Yoke. Link
// //relay/harness:all_hooks to have any.

#ifndef YOKE_RELAY_HOOKS_HARNESS_API_H_
#define YOKE_RELAY_HOOKS_HARNESS_API_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/environment.h"
#include "relay/harness/manifest.h"
#include "relay/hooks/hook_event.h"
#include "relay/hooks/hook_file.h"
#include "relay/hooks/hook_payload.h"
#include "relay/hooks/setup_finding.h"

namespace yoke {

// A checkout, and the user who opens an agent in it.
struct HookSite {
  std::string root;
  const Environment& environment;
};

// An agent adds itself with a Registered<HookHarness>.
struct HookHarness {
  std::string_view id;  // Its manifest's.
  HookFormat format;
  std::string_view project_file;  // From the top of the checkout.
  std::string_view user_file;     // From the agent's own folder.
  // Where it looks for skills, if not in .agents/skills.
  std::string_view skills_folder;
  // The argument of a process of its own that serves many conversations, if it has one.
  std::string_view server_argument;

  // Whether the payload is one that this agent writes.
  bool (*wrote)(const HookPayload& payload);
  // Fills in all but `kind`, `carries` and `name`. `origin` is the value of
  // `format.origin_variable` in the hook's environment.
  void (*read)(const HookPayload& payload, std::string_view origin, HookEvent& event);
  // The hook's output that puts `text` before the model; at kStopping, it keeps the turn going.
  std::string (*reply)(const HookEvent& event, std::string_view text);

  // Arguments that give one run Yoke's hooks. Null if the agent has none.
  std::vector<std::string> (*worker_arguments)(const HookFormat& format);

  // What, besides a faulty hook file, keeps Yoke's hooks, guidance or commands from the agent.
  // Reads the agent's settings and starts no process. May be null.
  std::vector<SetupFinding> (*inspect)(const HookHarness& self, const HookSite& site);

  const Manifest& manifest() const { return *FindManifest(id); }
  std::string UserFile(const Environment& environment) const;
};

// Sorted by id.
std::vector<const HookHarness*> AllHookHarnesses();

// By any name that FindManifest() takes. Null if there is none.
const HookHarness* FindHookHarness(std::string_view name);

struct DecodedHook {
  const HookHarness* harness;
  HookEvent event;
};

// Reads a payload. `owner` names the agent whose file held the hook; when empty, the payload tells.
// `event_name` serves when the payload names no event. The result is nothing for an event that we
// do not follow, and when one agent runs another's file.
absl::StatusOr<std::optional<DecodedHook>> DecodeHook(std::string_view payload,
                                                      std::string_view event_name,
                                                      std::string_view owner,
                                                      std::string_view origin);

// For agents with the nested format, whose payloads and replies share one shape.
void ReadNestedHook(const HookPayload& payload, HookEvent& event);
std::string NestedHookReply(const HookEvent& event, std::string_view text);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_HARNESS_API_H_
