// Sees one run through: prepares its folder, starts the agent, reads what it writes, stops it when
// it must be stopped, and records the end. It needs neither the relay nor the store.

#ifndef YOKE_RELAY_LAUNCHER_SUPERVISOR_H_
#define YOKE_RELAY_LAUNCHER_SUPERVISOR_H_

#include <string>

#include "absl/status/status.h"
#include "relay/launcher/runs.h"

namespace yoke {

// Returns when the run has finished. It may be killed at any moment and called again, or called
// twice at once: it then adopts the agent that was started, and never starts a second.
absl::Status Supervise(const Runs& runs, const std::string& id);

// Records this process as the run's one agent, then becomes it. Returns if the run has had one.
absl::Status BecomeAgent(const Runs& runs, const std::string& id);

// Judges the tool call on stdin for a restricted run. Prints the agent's approval if it is allowed.
absl::Status GuardToolCall(const Runs& runs, const std::string& id);

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_SUPERVISOR_H_
