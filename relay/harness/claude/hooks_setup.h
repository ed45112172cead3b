// The settings of Claude Code that decide whether it runs hooks, reads AGENTS.md and may run
// `yoke`.

#ifndef YOKE_RELAY_HARNESS_CLAUDE_HOOKS_SETUP_H_
#define YOKE_RELAY_HARNESS_CLAUDE_HOOKS_SETUP_H_

#include <vector>

#include "relay/hooks/harness_api.h"

namespace yoke {

std::vector<SetupFinding> InspectClaudeSetup(const HookHarness& self, const HookSite& site);

}  // namespace yoke

#endif  // YOKE_RELAY_HARNESS_CLAUDE_HOOKS_SETUP_H_
