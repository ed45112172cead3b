// What an agent's probe part implements. Define a Registered<AgentProbe>.

#ifndef YOKE_RELAY_HEARTBEAT_AGENT_PROBE_H_
#define YOKE_RELAY_HEARTBEAT_AGENT_PROBE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "base/json.h"
#include "base/registry.h"  // IWYU pragma: export
#include "base/subprocess.h"
#include "relay/fleet/fleet.pb.h"
#include "relay/harness/manifest.h"
#include "relay/heartbeat/dialogue.h"

namespace yoke {

inline constexpr int kMaxListedModels = 1000;

struct ProbeRequest {
  // The CLI in a folder of no project, seeing what a worker would see if `paying` paid. With no
  // keys, it shows whether a plan is signed in.
  Command Cli(std::vector<std::string> args, std::span<const std::string> paying = {}) const;
  bool IsSet(std::string_view variable) const { return !GetEnv(parent, variable).empty(); }

  const Manifest& agent;
  const std::string& executable;
  const std::string& directory;
  const Environment& parent;
  std::span<const std::string> extra_variables;
  bool read_meter;
  // The last probe found it signed in, and nothing local has changed since.
  bool known_account;
  Patience patience;
};

// Whatever is left unset stays as the last probe found it.
struct ProbeResult {
  void SignedInWithPlan(std::string_view account);
  void SignedInWithKey();
  void SignedOut();

  fleet::SurfaceReading surface;  // Its vendor account is hashed later.
  std::vector<std::string> paying_variables;
};

struct AgentProbe {
  std::string_view surface;
  std::string_view source;  // Of the model list.
  // Its list has no say over what may run, so asking often gains nothing.
  bool partial_list = false;
  // In the agent's own folder. They are never opened, but a change to one voids the reading.
  std::vector<std::string_view> sign_in_files;
  absl::Status (*run)(const ProbeRequest&, ProbeResult&);
};

// Null if the surface has none.
const AgentProbe* FindAgentProbe(std::string_view surface);

// Adds an entry, or returns null if `model` is not a token, is there already or is one too many.
fleet::ModelEntry* AddListedModel(fleet::ModelListing& listing, std::string_view model,
                                  std::string_view description);

// Makes `model` the only default: the first entry that is it or stands for it, else a new one.
void MarkDefaultModel(fleet::ModelListing& listing, std::string_view model);

// The elements of an array; none for any other value.
std::span<const Json> Elements(const Json& array);

// The first word of `text` that is a version: "codex-cli 0.177.4" gives "0.177.4".
std::string FindVersion(std::string_view text);

// Compares the numbers in turn; a pre-release comes before its release.
bool IsOlderVersion(std::string_view version, std::string_view floor);

}  // namespace yoke

#endif  // YOKE_RELAY_HEARTBEAT_AGENT_PROBE_H_
