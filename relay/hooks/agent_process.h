#ifndef YOKE_RELAY_HOOKS_AGENT_PROCESS_H_
#define YOKE_RELAY_HOOKS_AGENT_PROCESS_H_

#include <optional>

#include "base/process.h"
#include "relay/hooks/harness_api.h"

namespace yoke {

// The process that started the hook `hook_pid`, past any shells. Terminating the session signals
// it, so it is nothing unless it is evidently the agent and serves this conversation alone.
std::optional<ProcessIdentity> FindAgentProcess(const DecodedHook& hook, int hook_pid);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_AGENT_PROCESS_H_
