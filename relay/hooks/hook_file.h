// The hook files of agents, as JSON values: adding and removing Yoke's entries, judging a file as
// its agent would, and repairing it. Nothing here touches the disk.

#ifndef YOKE_RELAY_HOOKS_HOOK_FILE_H_
#define YOKE_RELAY_HOOKS_HOOK_FILE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/json.h"
#include "relay/hooks/hook_event.h"

namespace yoke {

// An event that Yoke follows.
struct HookSubscription {
  std::string_view event;
  HookKind kind;
  HookCarries carries = HookCarries::kNothing;
  int timeout_seconds = 10;
};

enum class HookFaultKind {
  kByteOrderMark,
  kUnknownTopLevelKey,
  kMissingVersion,
  kUnknownEvent,
  kWrongForm,  // A flat entry in a nested file, or the reverse.
  kMalformed,
};

// What an agent does about a fault.
enum class HookDamage { kNone, kEntrySkipped, kFileDropped };

struct HookFormat {
  std::string_view owner;  // Names the agent in Yoke's entries.
  // Entries are {matcher?, hooks: [{type, command}]}; else {command, matcher?} beside "version".
  bool nested = true;
  std::span<const HookSubscription> subscriptions;
  std::span<const std::string_view> other_events;    // Those it knows and we do not follow.
  std::span<const std::string_view> top_level_keys;  // Empty if any is allowed.
  std::string_view origin_variable;                  // Tells its surfaces apart.
  HookDamage (*damage)(HookFaultKind fault, std::string_view event);
};

// Where an entry is installed. Several may fire for one event, and the first is the one that
// counts.
enum class HookLevel { kProject, kUser, kWorker };

// The shell command of Yoke's entry. It succeeds silently where Yoke is not installed.
std::string YokeHookCommand(const HookFormat& format, std::string_view event, HookLevel level);

// One handler of a file. `group` and `index` are its position under its event.
struct HookHandler {
  std::string_view event;
  size_t group = 0;
  size_t index = 0;
  const Json* entry = nullptr;  // The group in a nested file, else the same as `handler`.
  const Json* handler = nullptr;
};

// Yoke's handlers that are in the form that the agent reads. They point into `file`.
std::vector<HookHandler> YokeHookHandlers(const HookFormat& format, const Json& file);

// Adds an entry for each event that lacks one, after all others, since an agent's trust in a hook
// can depend on its position. An entry of ours that was edited stays. Refuses with
// `hook_file_invalid`, changing nothing, when there is no list to add to. `name` is for errors.
absl::Status AddYokeHooks(const HookFormat& format, HookLevel level, std::string_view name,
                          Json& file);

// Removes Yoke's handlers, and the containers that held nothing else.
void RemoveYokeHooks(const HookFormat& format, Json& file);

struct HookFault {
  HookFaultKind kind;
  HookDamage damage;
  std::string where;  // "hooks.PreToolUse.2"
};

// The faults that the agent minds in `file`, which was parsed from `text`.
std::vector<HookFault> JudgeHookFile(const HookFormat& format, const Json& file,
                                     std::string_view text);

// Rewrites every entry in the agent's form, keeping every hook and its order, and corrects the
// letter case of event names. What has no evident meaning stays, so judge the result.
void RepairHookFile(const HookFormat& format, Json& file);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_HOOK_FILE_H_
