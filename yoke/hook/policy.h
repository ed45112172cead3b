// What a hook says to the agent and reports to the universe. It does no I/O and reads no clock.

#ifndef YOKE_YOKE_HOOK_POLICY_H_
#define YOKE_YOKE_HOOK_POLICY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "relay/hooks/hook_event.h"
#include "relay/hooks/hook_file.h"
#include "relay/hooks/hooks.pb.h"
#include "yoke/api/messages/messages.pb.h"

namespace yoke {

// How often the stops of one session are held for one item.
inline constexpr int kMaxStopHolds = 3;

// The agents move longer hook output out of the conversation, into a file.
inline constexpr size_t kMaxHookTextBytes = 8000;

// How much of a session may leave the computer.
enum class HookDisclosure {
  kNothing,
  kState,     // Its id, and whether it runs, waits, is idle or has ended.
  kPresence,  // Also its folder, process and model.
  kActivity,  // Also each tool's name and duration.
};

struct HookContext {
  absl::Time now;
  HookDisclosure disclosure = HookDisclosure::kNothing;
  std::string project;  // Empty outside a project.
  std::string project_name;
  std::string launch_id;  // Both are empty unless it is a launched worker.
  std::string launch_token;
};

struct HookDecision {
  std::string text;       // For the model. At kStopping, it keeps the turn going.
  bool has_room = false;  // News that should not keep a turn going may be added to it.
  hooks::Report::Kind kind = hooks::Report::NONE;  // What happened, reported or not.
  std::optional<hooks::Report> report;
};

// Does nothing if `paragraph` is empty.
void AddParagraph(std::string& text, std::string_view paragraph);

// Whether the entry at another level has already brought this payload. Notes the sighting.
bool IsEcho(uint64_t payload_digest, HookLevel level, absl::Time now, hooks::Memory& memory);

// Decides, and updates `memory`.
HookDecision DecideHook(const HookEvent& event, const HookContext& context,
                        const api::SessionBrief& brief, hooks::Memory& memory);

// The report, if there is news, for a second universe that is told at HookDisclosure::kPresence.
std::optional<hooks::Report> ReportPresence(const HookEvent& event, hooks::Report::Kind kind,
                                            absl::Time now, hooks::Memory& memory);

}  // namespace yoke

#endif  // YOKE_YOKE_HOOK_POLICY_H_
