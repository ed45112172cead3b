// The record of what happened. Every domain appends to it, inside its own transaction.

#ifndef YOKE_ENGINE_EVENTS_EVENTS_H_
#define YOKE_ENGINE_EVENTS_EVENTS_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "yoke/engine/call.h"

namespace yoke {

// The first two are routine, and are kept for a shorter time.
enum class Severity { kDebug, kInfo, kStatus, kWarn, kError, kFatal };

struct NewEvent {
  std::string_view name;  // "WorkClaimed"
  Severity severity = Severity::kStatus;
  // The project's members all see it, so it never holds a prompt, a command or a message's text.
  std::string_view summary;
  std::string_view project_id;  // Empty: only the account sees it.
  std::string_view session_id;
  std::string_view item;        // A ref, as the item spells it.
  std::string_view account_id;  // The session's, if one is named. Empty: the caller's.
  std::optional<absl::Time> at;
  std::optional<int64_t> duration_ms;
};

// The caller has checked that the account may write to the project.
absl::Status AppendEvent(Call& call, const NewEvent& event);

// The later events of the caller's session belong to this episode.
absl::Status BeginEpisode(Call& call, std::string_view session_id, int episode);

}  // namespace yoke

#endif  // YOKE_ENGINE_EVENTS_EVENTS_H_
