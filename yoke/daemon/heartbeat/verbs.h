// What the relay's heartbeat service answers to.

#ifndef YOKE_DAEMON_HEARTBEAT_VERBS_H_
#define YOKE_DAEMON_HEARTBEAT_VERBS_H_

#include <string_view>

namespace yoke {

inline constexpr std::string_view kHeartbeatService = "heartbeat";

// These take a surface, or nothing for all, and answer with the relay's connection.
inline constexpr std::string_view kRefreshVerb = "refresh";  // Probes what has changed.
inline constexpr std::string_view kProbeVerb = "probe";      // Probes regardless.
inline constexpr std::string_view kEnsureVerb = "ensure";    // Refreshes, and sends any news.
inline constexpr std::string_view kSendVerb = "send";        // Refreshes, and sends regardless.

}  // namespace yoke

#endif  // YOKE_DAEMON_HEARTBEAT_VERBS_H_
