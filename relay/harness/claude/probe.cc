// One start of Claude Code answers everything, over its control protocol. No model is called.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "relay/harness/claude/probe_answers.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/meter.h"

namespace yoke {
namespace {

// Each switch moves Claude Code to a cloud provider, which these variables configure.
constexpr std::pair<std::string_view, std::string_view> kProviderVariables[] = {
    {"CLAUDE_CODE_USE_BEDROCK", "AWS_*"},
    {"CLAUDE_CODE_USE_BEDROCK", "ANTHROPIC_BEDROCK_*"},
    {"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_SKIP_BEDROCK_AUTH"},
    {"CLAUDE_CODE_USE_FOUNDRY", "AZURE_*"},
    {"CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_*"},
    {"CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_SKIP_FOUNDRY_AUTH"},
    {"CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_*"},
    {"CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_SKIP_VERTEX_AUTH"},
    {"CLAUDE_CODE_USE_VERTEX", "CLOUD_ML_REGION"},
    {"CLAUDE_CODE_USE_VERTEX", "GOOGLE_*"},
    {"CLAUDE_CODE_USE_VERTEX", "VERTEX_REGION_*"}};

absl::StatusOr<Json> Ask(Dialogue& cli, const Json& request) {
  const std::string_view id = StringMember(request, "subtype");
  cli.Send({{"type", "control_request"}, {"request_id", id}, {"request", request}});
  ABSL_ASSIGN_OR_RETURN(const Json line, cli.Await([&](const Json& line) {
    return StringMember(Member(line, "response"), "request_id") == id;
  }));
  const Json& response = Member(line, "response");
  if (StringMember(response, "subtype") != "success") {
    return absl::UnavailableError(absl::StrCat("claude refused ", id));
  }
  return Member(response, "response");
}

void ReadAccount(const Json& account, ProbeResult& result) {
  const auto named = [&](std::string_view key, std::string_view nothing) {
    return !StringMember(account, key).empty() && StringMember(account, key) != nothing;
  };
  const std::string_view token = StringMember(account, "tokenSource");
  const std::string_view email = StringMember(account, "email");
  if (named("apiProvider", "firstParty") || named("apiKeySource", "none") ||
      token == "ANTHROPIC_AUTH_TOKEN" || token == "apiKeyHelper") {
    result.SignedInWithKey();
  } else if (named("tokenSource", "none") || named("subscriptionType", "") || !email.empty()) {
    result.SignedInWithPlan(
        email.empty() ? "" : absl::StrCat(email, "\n", StringMember(account, "organization")));
  } else {
    result.SignedOut();
  }
}

absl::Status Interview(const ProbeRequest& request, ProbeResult& result) {
  // Safe mode keeps the user's hooks, plugins and MCP servers from starting.
  Command command =
      request.Cli({"-p", "--input-format", "stream-json", "--output-format", "stream-json",
                   "--verbose", "--no-session-persistence", "--safe-mode"},
                  result.paying_variables);
  if (command.environment) (*command.environment)["DISABLE_AUTOUPDATER"] = "1";
  ABSL_ASSIGN_OR_RETURN(Dialogue cli, Dialogue::Start(command, request.patience));
  ABSL_ASSIGN_OR_RETURN(const Json initialized, Ask(cli, {{"subtype", "initialize"}}));
  fleet::SurfaceReading& surface = result.surface;
  surface.set_version(FindVersion(StringMember(initialized, "claude_code_version")));
  *surface.mutable_listing() = ClaudeModels(initialized);
  ReadAccount(Member(initialized, "account"), result);

  // The entry called "default" ignores a model chosen in the user's settings.
  const Json settings = Ask(cli, {{"subtype", "get_settings"}}).value_or(Json());
  MarkDefaultModel(*surface.mutable_listing(),
                   absl::StripSuffix(StringMember(Member(settings, "applied"), "model"), "[1m]"));

  if (!request.read_meter || surface.billing() != "plan") return absl::OkStatus();
  // "Behaviors" would scan a week of transcripts.
  const absl::StatusOr<Json> usage = Ask(cli, {{"subtype", "get_usage"}, {"skip_behaviors", true}});
  if (absl::IsCancelled(usage.status())) return usage.status();
  *surface.mutable_meter() =
      usage.ok() ? ClaudeUsageMeter(*usage, absl::Now()) : FailedMeter(usage.status().message());
  return absl::OkStatus();
}

absl::Status Probe(const ProbeRequest& request, ProbeResult& result) {
  ABSL_RETURN_IF_ERROR(Interview(request, result));
  if (result.surface.sign_in() != "signed_out") return absl::OkStatus();

  bool changes_models = false;
  for (const auto& [provider, variables] : kProviderVariables) {
    if (!request.IsSet(provider)) continue;
    result.paying_variables.emplace_back(variables);
    changes_models = true;
  }
  for (const std::string_view key : request.agent.key_variables) {
    if (request.IsSet(key)) result.paying_variables.emplace_back(key);
  }
  if (result.paying_variables.empty()) return absl::OkStatus();
  // The CLI takes any key unchecked, so a second start can only tell of other models.
  result.SignedInWithKey();
  changes_models |= std::ranges::any_of(request.parent, [](const auto& variable) {
    return variable.first.starts_with("ANTHROPIC_DEFAULT_");
  });
  return changes_models ? Interview(request, result) : absl::OkStatus();
}

const Registered<AgentProbe> kProbe({
    .surface = "claude-cli",
    .source = "claude initialize",
    .partial_list = true,
    .sign_in_files = {".credentials.json", "settings.json"},
    .run = &Probe,
});

}  // namespace
}  // namespace yoke
