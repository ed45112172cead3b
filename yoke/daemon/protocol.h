// The daemon's private socket, in the machine home. One request to a connection: the client writes
// "SERVICE VERB\n" and the payload, and shuts down its side. The daemon writes kReplyOk and the
// answer, or kReplyRefused and the refusal, and closes.

#ifndef YOKE_DAEMON_PROTOCOL_H_
#define YOKE_DAEMON_PROTOCOL_H_

namespace yoke {

inline constexpr char kRelaySocket[] = "relay.sock";
inline constexpr char kRelayLock[] = "relay.lock";
inline constexpr char kRelayLog[] = "relay.log";

inline constexpr char kReplyOk = '+';
inline constexpr char kReplyRefused = '-';

}  // namespace yoke

#endif  // YOKE_DAEMON_PROTOCOL_H_
