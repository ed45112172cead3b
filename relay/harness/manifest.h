// The fixed facts about each agent. Link //relay/harness:all_manifest to have any.

#ifndef YOKE_RELAY_HARNESS_MANIFEST_H_
#define YOKE_RELAY_HARNESS_MANIFEST_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "base/environment.h"

namespace yoke {

struct SurfaceManifest {
  std::string_view id;               // "claude-desktop"
  std::string_view minimum_version;  // Older ones are not launched, and doctor names them.
};

// How a session that has ended its turn can be woken by a command that it left running.
struct AgentWake {
  std::string_view idle_mechanism;   // Empty if it cannot be.
  std::string_view timer_mechanism;  // Empty if it has no timer.
  absl::Duration default_limit;      // These three bound one arming of the idle mechanism.
  absl::Duration interactive_limit;
  absl::Duration headless_limit;
};

struct Manifest {
  std::string_view id;      // "claude-code"
  std::string_view folder;  // "claude": under relay/harness/ and .yoke/harness/.
  std::string_view name;    // "Claude Code"
  // The first is its command line, the only one that can be launched or resumed.
  std::vector<SurfaceManifest> surfaces;
  std::string_view executable;
  // Where its installers and apps put it off PATH. "~" is the user's home; "*" is any text.
  std::vector<std::string_view> bundled_candidates;
  std::string_view login_command;
  // Between the executable and a conversation's id, to reopen that one in the terminal.
  std::vector<std::string_view> resume_arguments;

  // Its own folder is $home_variable, else `home_folder` in the user's home.
  std::string_view home_variable;
  std::string_view home_folder;

  // Where a command that it runs finds the conversation's id.
  std::vector<std::string_view> session_id_variables;
  // What else it tells such a command about the session.
  std::vector<std::string_view> session_variables;
  // Which of the relay's variables it may be given. A final "*" is any text. See program.h.
  std::vector<std::string_view> passed_variables;    // Its settings, and a plan's sign-in.
  std::vector<std::string_view> key_variables;       // These make it bill by the token.
  std::vector<std::string_view> endpoint_variables;  // These say where its requests go.
  // Set before a launched worker starts.
  std::vector<std::pair<std::string_view, std::string_view>> launch_environment;
  AgentWake agent_wake;

  std::string_view cli_surface() const { return surfaces.front().id; }
  std::string Home(const Environment& environment) const;
};

// Sorted by id. An agent adds itself with a Registered<Manifest>.
const std::vector<const Manifest*>& AllManifests();

// By its id, its folder or any of its surfaces, in any letter case. Null if there is none.
const Manifest* FindManifest(std::string_view name);

struct AgentSession {
  const Manifest* harness = nullptr;  // Null if unknown.
  std::string id;                     // Empty outside an agent.
};

// The session that a command with this environment runs in. YOKE_SESSION_ID overrides the id.
AgentSession CurrentAgentSession(const Environment& environment);

}  // namespace yoke

#endif  // YOKE_RELAY_HARNESS_MANIFEST_H_
