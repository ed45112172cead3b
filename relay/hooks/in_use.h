// Whether an agent is worth the user's attention on this computer.

#ifndef YOKE_RELAY_HOOKS_IN_USE_H_
#define YOKE_RELAY_HOOKS_IN_USE_H_

#include "base/environment.h"
#include "base/file.h"
#include "relay/harness/program.h"
#include "relay/hooks/harness_api.h"

namespace yoke {

// It is installed, or has left its folder.
inline bool IsInUse(const HookHarness& harness, const Environment& environment) {
  return IsDirectory(harness.manifest().Home(environment)) ||
         FindAgentExecutable(harness.manifest(), environment).ok();
}

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_IN_USE_H_
