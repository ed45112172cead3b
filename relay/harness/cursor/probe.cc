// Cursor lists its models only when signed in, so one start answers both questions.

#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/escapes/escapes.h"
#include "relay/harness/cursor/probe_answers.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/meter.h"

namespace yoke {
namespace {

constexpr std::string_view kKey = "CURSOR_API_KEY";

bool SaysSignedOut(const RunResult& run) {
  const std::string said = run.out + run.err;
  for (const std::string_view phrase : {"authentication required", "not logged in",
                                        "not authenticated", "sign in", "agent login"}) {
    if (absl::StrContainsIgnoreCase(said, phrase)) return true;
  }
  return false;
}

// `status` prints "Logged in as ADDRESS".
absl::StatusOr<std::string> Account(const ProbeRequest& request, const ProbeResult& result) {
  ABSL_ASSIGN_OR_RETURN(
      const RunResult run,
      RunBriefly(request.Cli({"status"}, result.paying_variables), request.patience));
  const std::string said = StripEscapes(run.out);
  for (const std::string_view word : absl::StrSplit(said, absl::ByAsciiWhitespace())) {
    if (absl::StrContains(word, '@')) return std::string(word);
  }
  return "";
}

absl::Status Probe(const ProbeRequest& request, ProbeResult& result) {
  ABSL_ASSIGN_OR_RETURN(
      const RunResult run,
      RunBriefly(request.Cli({"--list-models"}, result.paying_variables), request.patience));
  if (run.exit_code == 0) *result.surface.mutable_listing() = CursorModels(run.out);
  if (result.surface.listing().models().empty()) {
    if (!SaysSignedOut(run)) {
      return run.exit_code == 0 ? absl::OkStatus()
                                : absl::UnavailableError(DescribeExit("cursor-agent", run));
    }
    if (request.IsSet(kKey) && result.paying_variables.empty()) {
      result.paying_variables.emplace_back(kKey);
      return Probe(request, result);
    }
    result.SignedOut();
    return absl::UnauthenticatedError("signed out");
  }
  // Cursor's key signs in to its owner's plan; it is not billed apart.
  const absl::StatusOr<std::string> account =
      request.known_account ? std::string() : Account(request, result);
  if (absl::IsCancelled(account.status())) return account.status();
  if (!request.known_account) result.SignedInWithPlan(account.value_or(""));
  *result.surface.mutable_meter() =
      NoMeter("Cursor shows no quota; name a program in meter_commands");
  return absl::OkStatus();
}

const Registered<AgentProbe> kProbe({
    .surface = "cursor-cli",
    .source = "cursor-agent --list-models",
    .sign_in_files = {"auth.json", "../.config/cursor/auth.json"},
    .run = &Probe,
});

}  // namespace
}  // namespace yoke
