// Codex runs a hook only after its user has reviewed it, and says nothing about those it skips.

#ifndef YOKE_RELAY_HARNESS_CODEX_HOOKS_TRUST_H_
#define YOKE_RELAY_HARNESS_CODEX_HOOKS_TRUST_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "relay/hooks/harness_api.h"

namespace yoke {

// The strings and bare values of a config.toml, by the parts of their keys. It reads tables and
// dotted keys, which is how Codex writes; arrays and inline tables are passed over.
using CodexSettings = std::map<std::vector<std::string>, std::string>;
CodexSettings ReadCodexSettings(std::string_view toml);

// The `trusted_hash` that Codex saves for a handler.
std::string CodexHookHash(const HookHandler& handler);

std::vector<SetupFinding> InspectCodexTrust(const HookHarness& self, const HookSite& site);

}  // namespace yoke

#endif  // YOKE_RELAY_HARNESS_CODEX_HOOKS_TRUST_H_
