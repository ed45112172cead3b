// What follows from a captured session's own fields.

#ifndef YOKE_ENGINE_RECALL_SESSION_FACTS_H_
#define YOKE_ENGINE_RECALL_SESSION_FACTS_H_

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "base/file.h"
#include "relay/capture/capture.pb.h"
#include "relay/capture/session_state.h"

namespace yoke {

inline std::string_view RepositoryName(const capture::Session& session) {
  return session.repository_root().empty() ? "" : Basename(session.repository_root());
}

// `path` relative to the session's checkout, or else its folder; unchanged if it is outside.
inline std::string_view PathInCheckout(const capture::Session& session, std::string_view path) {
  const std::string& root =
      session.repository_root().empty() ? session.folder() : session.repository_root();
  const bool inside = root.size() > 1 && path.size() > root.size() && IsWithin(path, root);
  return inside ? path.substr(root.size() + 1) : path;
}

// From "running" and the like.
inline capture::Session::State ParseSessionState(std::string_view name) {
  capture::Session::State state{};
  return capture::Session::State_Parse(absl::AsciiStrToUpper(name), &state)
             ? state
             : capture::Session::STATE_UNSPECIFIED;
}

// What the session's hooks last reported.
struct HookedState {
  capture::Session::State state = capture::Session::STATE_UNSPECIFIED;
  absl::Time since = absl::UnixEpoch();
  std::string waiting_for;
};

// Sets the session's state to what it is now. Its files miss an approval and an exit, and its hooks
// miss an interruption, so whichever spoke last is believed.
inline void SettleState(capture::Session& session, const HookedState& hooked, absl::Time now) {
  const int64_t heard_ms = std::max(session.active_ms(), session.state_since_ms());
  if (hooked.state != capture::Session::STATE_UNSPECIFIED && hooked.state != session.state() &&
      absl::ToUnixMillis(hooked.since) > heard_ms) {
    session.set_state(hooked.state);
    session.set_state_since_ms(absl::ToUnixMillis(hooked.since));
    session.set_waiting_for(hooked.waiting_for);
  }
  const capture::Session::State state = CurrentState(session, now);
  if (state != session.state()) {
    session.set_state_since_ms(std::max(session.active_ms(), session.state_since_ms()));
  }
  session.set_state(state);
  if (state != capture::Session::WAITING) session.clear_waiting_for();
}

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_SESSION_FACTS_H_
