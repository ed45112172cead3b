// Whether an agent opened in a checkout gets Yoke's hooks, guidance and skills. It reads files
// and starts no process.

#ifndef YOKE_RELAY_HOOKS_SETUP_CHECK_H_
#define YOKE_RELAY_HOOKS_SETUP_CHECK_H_

#include <string>
#include <vector>

#include "relay/hooks/harness_api.h"

namespace yoke {

// What the agent would make of the hook file at `path`, whoever wrote its entries:
// `hook_file_dropped` or `hook_entry_skipped`. Empty if it is sound or absent.
std::vector<SetupFinding> CheckHookFile(const HookHarness& harness, const std::string& path);

// The project's and the user's hook file, missing entries, the skills, and the agent's settings.
std::vector<SetupFinding> CheckAgentSetup(const HookHarness& harness, const HookSite& site);

// Only what keeps the hooks in the user's own file from running.
std::vector<SetupFinding> CheckUserHooks(const HookHarness& harness,
                                         const Environment& environment);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_SETUP_CHECK_H_
