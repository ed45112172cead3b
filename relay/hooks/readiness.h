// What an agent's folder tells the doctor. Link //relay/harness:all_readiness to have any.

#ifndef YOKE_RELAY_HOOKS_READINESS_H_
#define YOKE_RELAY_HOOKS_READINESS_H_

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/environment.h"
#include "base/registry.h"
#include "relay/hooks/harness_api.h"
#include "relay/hooks/setup_finding.h"

namespace yoke {

// An agent adds itself with a Registered<Readiness>. The functions start no process; any may be
// null.
struct Readiness {
  std::string_view id;  // Its manifest's.
  // Hooks that are installed during a conversation run from its next prompt on.
  bool reloads_hooks = false;
  // What stops or hampers `yoke` in the session whose command has `site.environment`.
  std::vector<SetupFinding> (*command_obstacles)(const HookSite& site) = nullptr;
  // What keeps it from running with its permissions bypassed.
  std::vector<SetupFinding> (*bypass_obstacles)(const Environment& environment) = nullptr;
  // A refusal if it has cut this very process off from Yoke's store and daemon.
  absl::Status (*confinement)(const Environment& environment) = nullptr;
};

inline Readiness ReadinessOf(std::string_view id) {
  const std::vector<Readiness>& all = Registered<Readiness>::All();
  const auto found = std::ranges::find(all, id, &Readiness::id);
  return found == all.end() ? Readiness{id} : *found;
}

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_READINESS_H_
