#include "yoke/cli/handoffs/opening.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "base/environment.h"
#include "base/refusal.h"
#include "base/subprocess.h"
#include "relay/conversation/placement.h"
#include "relay/harness/manifest.h"
#include "relay/harness/program.h"

namespace yoke {
namespace {

absl::StatusOr<std::string> Executable(const std::string& agent) {
  ABSL_ASSIGN_OR_RETURN(const std::string harness, ConversationHarness(agent));
  return FindAgentExecutable(*FindManifest(harness), CurrentEnvironment());
}

}  // namespace

absl::Status CheckOpenable(Context& context, const std::string& agent) {
  if (context.json()) {
    return UsageError("--open gives the terminal to the agent, so it cannot print JSON.",
                      "Leave out --open, and run the result's resume_command.");
  }
  return agent.empty() ? absl::OkStatus() : Executable(agent).status();
}

absl::Status OpenAgent(Context& context, const std::string& agent, const std::string& folder,
                       std::vector<std::string> words) {
  ABSL_ASSIGN_OR_RETURN(words.front(), Executable(agent));
  // It must not take itself for the session that this command may have been run from.
  Environment environment = CurrentEnvironment();
  environment.erase("YOKE_SESSION_ID");
  for (const Manifest* manifest : AllManifests()) {
    std::erase_if(environment, [&](const auto& variable) {
      const auto names_it = [&](std::string_view pattern) {
        return MatchesVariable(pattern, variable.first);
      };
      return std::ranges::any_of(manifest->session_id_variables, names_it) ||
             std::ranges::any_of(manifest->session_variables, names_it);
    });
  }
  environment["PWD"] = folder;
  context.out().Flush();
  return Exec({.argv = std::move(words), .directory = folder, .environment = environment});
}

}  // namespace yoke
