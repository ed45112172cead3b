// What an agent's own state says about the session that is running one of our commands. An agent
// that can tell defines a Registered<CallerProbe>.

#ifndef YOKE_RELAY_HEARTBEAT_CALLER_PROBE_H_
#define YOKE_RELAY_HEARTBEAT_CALLER_PROBE_H_

#include <string_view>

#include "absl/time/time.h"
#include "base/environment.h"
#include "base/registry.h"  // IWYU pragma: export
#include "relay/harness/manifest.h"

namespace yoke {

struct CallerTraits {
  bool headless = false;
  bool may_be_subagent = false;
  absl::Duration command_limit;  // Zero if unknown.
};

struct CallerProbe {
  std::string_view harness;
  CallerTraits (*run)(const Manifest&, const Environment&, std::string_view session_id);
};

inline CallerTraits ProbeCaller(const Manifest& agent, const Environment& environment,
                                std::string_view session_id) {
  for (const CallerProbe& probe : Registered<CallerProbe>::All()) {
    if (probe.harness == agent.id) return probe.run(agent, environment, session_id);
  }
  return {};
}

}  // namespace yoke

#endif  // YOKE_RELAY_HEARTBEAT_CALLER_PROBE_H_
