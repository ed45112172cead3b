// What a captured session is doing now. Agents write no end marker, so silence has to be judged.

#ifndef YOKE_RELAY_CAPTURE_SESSION_STATE_H_
#define YOKE_RELAY_CAPTURE_SESSION_STATE_H_

#include <algorithm>

#include "absl/time/time.h"
#include "relay/capture/capture.pb.h"

namespace yoke {

// Without a known process, a session that was silent for this long counts as ended.
inline constexpr absl::Duration kSilentWhileRunning = absl::Hours(2);
inline constexpr absl::Duration kSilentAtRest = absl::Hours(12);

inline capture::Session::State CurrentState(const capture::Session& session, absl::Time now) {
  if (session.process_seen()) return session.state();
  const absl::Duration silence =
      now - absl::FromUnixMillis(std::max(session.active_ms(), session.state_since_ms()));
  const bool running = session.state() == capture::Session::RUNNING;
  return silence > (running ? kSilentWhileRunning : kSilentAtRest) ? capture::Session::ENDED
                                                                   : session.state();
}

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_SESSION_STATE_H_
