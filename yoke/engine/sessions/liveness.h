// Whether a session is still there, judged from what it last reported.

#ifndef YOKE_ENGINE_SESSIONS_LIVENESS_H_
#define YOKE_ENGINE_SESSIONS_LIVENESS_H_

#include <string_view>

#include "absl/time/time.h"
#include "base/timestamp.h"
#include "yoke/api/sessions/sessions.pb.h"
#include "yoke/engine/sessions/short_id.h"  // IWYU pragma: export

namespace yoke {

inline constexpr absl::Duration kStaleAfter = absl::Minutes(20);
// A worker's longest command is allowed an hour, and no hook fires while it runs.
inline constexpr absl::Duration kStaleInToolAfter = absl::Minutes(65);
inline constexpr absl::Duration kAbandonedAfter = absl::Hours(24);

inline std::string_view JudgeLiveness(const api::Session& session, absl::Time now) {
  if (session.has_terminated_at()) return "terminated";
  const absl::Duration quiet = now - FromTimestamp(session.active_at());
  if (quiet < kAbandonedAfter) {
    if (session.state() == "waiting") return "waiting";
    if (session.has_parked_at()) return "parked";
  }
  if (now < FromTimestamp(session.keepalive_until())) return "active";
  if (session.state() == "ended") return "ended";
  return quiet < (session.tool().empty() ? kStaleAfter : kStaleInToolAfter) ? "active" : "stale";
}

inline bool IsDeadLiveness(std::string_view liveness) {
  return liveness == "stale" || liveness == "ended" || liveness == "terminated";
}

}  // namespace yoke

#endif  // YOKE_ENGINE_SESSIONS_LIVENESS_H_
