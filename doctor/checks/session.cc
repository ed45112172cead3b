// Whether the agent session that runs the doctor is ready for work.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "doctor/check.h"
#include "doctor/checks/sign_in.h"
#include "doctor/host.h"
#include "relay/harness/program.h"
#include "relay/hooks/hook_state.h"
#include "relay/hooks/readiness.h"
#include "relay/hooks/setup_check.h"

namespace yoke::doctor {
namespace {

absl::StatusOr<const Manifest*> AgentOf(const Subject& subject) {
  if (subject.session.harness != nullptr && !subject.session.id.empty())
    return subject.session.harness;
  return Refusal("session_unknown", "This command does not run in an agent's session.",
                 "Ask the agent to run `yoke doctor run --session`.");
}

std::string RootOf(const Subject& subject) {
  return subject.checkout ? subject.checkout->root : "/";
}

// What would keep the hooks from a new session just as well.
absl::Status HookObstacle(const Subject& subject, const Setup& setup, const Manifest& agent) {
  if (setup.project_id.empty()) {
    return Refusal("checkout_unregistered", "Hooks do not register a session outside a project.",
                   "In the repository, run `yoke onboard --yes`.");
  }
  for (const SetupFinding& found :
       CheckAgentSetup(*FindHookHarness(agent.id), {RootOf(subject), subject.environment})) {
    if (found.code.starts_with("hook")) return Refusal(found.code, found.message, found.recovery);
  }
  return absl::OkStatus();
}

absl::Status CheckRegistration(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Manifest* agent, AgentOf(subject));
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  const std::string& id = subject.session.id;
  const std::optional<absl::Time> fired = LastHookOfSession(setup->hooks_folder, id);
  ABSL_ASSIGN_OR_RETURN(const std::optional<std::string> liveness,
                        subject.host->SessionLiveness(id));
  if (liveness == "terminated") {
    return Refusal("session_terminated", "This session was terminated.", "Open a new session.");
  }
  if (fired && liveness) {
    findings.Pass(
        absl::StrCat(id, "; its last hook ran ", FormatRelative(*fired, subject.now), "."));
    return absl::OkStatus();
  }
  ABSL_RETURN_IF_ERROR(HookObstacle(subject, *setup, *agent));
  findings.Fail(
      Refusal("session_hook_unobserved", "No hook has registered this session.",
              fired || ReadinessOf(agent->id).reloads_hooks
                  ? "Send another prompt, then check again. If this stays, open a new session."
                  : "Open a new session."));
  return absl::OkStatus();
}

absl::Status CheckSignIn(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Manifest* agent, AgentOf(subject));
  ABSL_ASSIGN_OR_RETURN(const auto* surfaces, subject.host->Surfaces());
  const routing::SurfaceReading& reading =
      *std::ranges::find(*surfaces, agent->cli_surface(), &routing::SurfaceReading::surface);
  if (reading.version.empty())
    ABSL_RETURN_IF_ERROR(FindAgentExecutable(*agent, subject.environment).status());
  if (absl::Status problem = SignInProblem(reading); !problem.ok())
    findings.Fail(std::move(problem));
  findings.Pass(reading.surface + " is signed in.");
  return absl::OkStatus();
}

absl::Status CheckPermission(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Manifest* agent, AgentOf(subject));
  if (const auto obstacles = ReadinessOf(agent->id).command_obstacles) {
    for (const SetupFinding& found : obstacles({RootOf(subject), subject.environment})) {
      findings.Fail(Refusal(found.code, found.message, found.recovery));
    }
  }
  if (!findings.found.empty()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(subject.host->ReachStore().status());
  findings.Pass("It may run Yoke's commands, and they reach the store.");
  return absl::OkStatus();
}

absl::Status CheckRestart(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Manifest* agent, AgentOf(subject));
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  if (LastHookOfSession(setup->hooks_folder, subject.session.id)) {
    findings.Pass("No new session is needed: this one has the hooks.");
    return absl::OkStatus();
  }
  ABSL_RETURN_IF_ERROR(HookObstacle(subject, *setup, *agent));
  if (ReadinessOf(agent->id).reloads_hooks) {
    findings.Warn(Refusal("prompt_needed",
                          absl::StrCat("No new session should be needed: ", agent->name,
                                       " loads new hooks at the next prompt."),
                          "Send another prompt."));
  } else {
    findings.Fail(Refusal(
        "new_session_needed",
        absl::StrCat("A new session is needed: ", agent->name, " has not loaded the hooks."),
        "Open a new session."));
  }
  return absl::OkStatus();
}

constexpr int kTraits = kSession | kNeedsHost;

const Registered<Checks> kChecks(Checks{
    {80, "session-hook-registration", "This session is registered", kTraits, &CheckRegistration},
    {81, "session-harness-cli-auth", "Its agent's command line is signed in", kTraits,
     &CheckSignIn},
    {79, "session-command-permission", "It may run Yoke's commands", kTraits, &CheckPermission},
    {83, "session-restart", "It need not be replaced by a new one", kTraits, &CheckRestart},
});

}  // namespace
}  // namespace yoke::doctor
