// Hooks for a launched worker, whose worktree holds only what was committed.

#ifndef YOKE_RELAY_HOOKS_WORKER_HOOKS_H_
#define YOKE_RELAY_HOOKS_WORKER_HOOKS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "relay/harness/manifest.h"

namespace yoke {

// Options to put straight after the agent's executable and subcommand, at each launch and wake, so
// that Yoke's hooks run whatever `directory` holds. For an agent that has no such option, writes
// its hook file there, hidden from git, unless one exists.
absl::StatusOr<std::vector<std::string>> PrepareWorkerHooks(const Manifest& manifest,
                                                            const std::string& directory);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_WORKER_HOOKS_H_
