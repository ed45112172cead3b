// Plans for the hook files on disk. A file that does not parse is left alone and named.

#ifndef YOKE_RELAY_HOOKS_HOOK_INSTALL_H_
#define YOKE_RELAY_HOOKS_HOOK_INSTALL_H_

#include <string>

#include "relay/hooks/harness_api.h"
#include "relay/hooks/write_plan.h"

namespace yoke {

void PlanHookInstall(const HookHarness& harness, const std::string& path, HookLevel level,
                     WritePlan& plan);

// A file that held nothing else goes, unless it is a link.
void PlanHookRemoval(const HookHarness& harness, const std::string& path, WritePlan& plan);

// Repairs the whole file if the agent would mind anything in it, after copying it to
// PATH.before-repair.
void PlanHookRepair(const HookHarness& harness, const std::string& path, WritePlan& plan);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_HOOK_INSTALL_H_
