// Finding an agent's command line on this computer, and choosing what it may see.

#ifndef YOKE_RELAY_HARNESS_PROGRAM_H_
#define YOKE_RELAY_HARNESS_PROGRAM_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/environment.h"
#include "relay/harness/manifest.h"

namespace yoke {

// On PATH, else where installers put programs, else the newest copy that an app has bundled.
// Refuses with `harness_cli_missing`. It starts no process.
absl::StatusOr<std::string> FindAgentExecutable(const Manifest& agent, const Environment& parent);

// Whether `name` is `pattern`, or starts with what comes before the pattern's final "*".
bool MatchesVariable(std::string_view pattern, std::string_view name);

// The variables of `parent` that the agent at `executable` is given:
//   - those that any program needs (home, locale, proxies, certificates, toolchains);
//   - the agent's own settings;
//   - `extra`, the user's patterns, which reach one of the agent's keys only by its whole name;
//   - `paying`, the patterns of the keys that a probe found to be what pays;
//   - the agent's endpoint, unless a key was withheld and none passes: the two were set as a pair,
//     and a plan's sign-in must not go to that address in the key's place.
// A session's identity never passes. The launch environment is not included.
Environment AgentEnvironment(const Manifest& agent, std::string_view executable,
                             const Environment& parent, std::span<const std::string> extra,
                             std::span<const std::string> paying = {});

}  // namespace yoke

#endif  // YOKE_RELAY_HARNESS_PROGRAM_H_
