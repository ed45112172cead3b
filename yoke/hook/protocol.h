// What yoke-hook sends to the daemon. It needs only libc.
//
// The payload of the request is a deadline in Unix seconds, the program's arguments and the values
// of kHookVariables, each ended by a zero byte, and then the agent's payload.

#ifndef YOKE_YOKE_HOOK_PROTOCOL_H_
#define YOKE_YOKE_HOOK_PROTOCOL_H_

namespace yoke {

inline constexpr char kHookRequestLine[] = "hooks evaluate\n";

// EVENT [AGENT [LEVEL [ORIGIN]]]
inline constexpr int kHookArguments = 4;

// The rest of the agent's environment, which may hold its keys, is never sent.
inline constexpr const char* kHookVariables[] = {"YOKE_ENV", "YOKE_LAUNCH_ID", "YOKE_LAUNCH_TOKEN"};

// How long yoke-hook waits for the daemon, and then how long `yoke hook evaluate` may take. The
// two together stay under the agents' timeout.
inline constexpr int kHookPatienceSeconds = 4;

}  // namespace yoke

#endif  // YOKE_YOKE_HOOK_PROTOCOL_H_
