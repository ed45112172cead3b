// One start of `codex app-server` answers everything. No thread is made and no model is called.

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "base/version.h"
#include "relay/harness/codex/probe_answers.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/meter.h"

namespace yoke {
namespace {

constexpr int kMaxPages = 200;

absl::StatusOr<Json> Ask(Dialogue& server, std::string_view method,
                         const Json& params = Json::object()) {
  Json request = {{"id", method}, {"method", method}};
  if (!params.is_null()) request["params"] = params;
  server.Send(request);
  ABSL_ASSIGN_OR_RETURN(const Json reply, server.Await([&](const Json& line) {
    return StringMember(line, "id") == method && !line.contains("method");
  }));
  if (reply.contains("result")) return Member(reply, "result");
  const std::string message = MaskSecrets(StringMember(Member(reply, "error"), "message"));
  return absl::UnavailableError(absl::StrCat(method, ": ", Ellipsize(OneLine(message), 160)));
}

// For a plan, account/read fails unless the vendor answers. The older request needs no network, and
// says how Codex is signed in but not as whom.
absl::StatusOr<Json> AskAccount(Dialogue& server) {
  absl::StatusOr<Json> answer = Ask(server, "account/read");
  if (!absl::IsUnavailable(answer.status())) return answer;
  const absl::StatusOr<Json> status =
      Ask(server, "getAuthStatus", {{"includeToken", false}, {"refreshToken", false}});
  if (!status.ok()) return answer;
  return Json{{"account", {{"type", Member(*status, "authMethod")}}},
              {"requiresOpenaiAuth", Member(*status, "requiresOpenaiAuth")}};
}

// Codex parses its own config.toml, with its profiles and layers; this is the outcome.
void ReadAccount(const ProbeRequest& request, const Json& config, const Json& answer,
                 ProbeResult& result) {
  const std::string_view provider_id = StringMember(config, "model_provider");
  const Json& provider = Member(Member(config, "model_providers"), provider_id);
  if (const Json& headers = Member(provider, "env_http_headers"); headers.is_object()) {
    for (const Json& variable : headers) {
      if (variable.is_string()) result.paying_variables.push_back(variable.get<std::string>());
    }
  }
  const Json& account = Member(answer, "account");
  const std::string_view kind = StringMember(account, "type");
  if (kind == "amazonBedrock") result.paying_variables.emplace_back("AWS_*");
  if (kind == "gcp") result.paying_variables.emplace_back("GOOGLE_*");

  if (const std::string_view key = StringMember(provider, "env_key"); !key.empty()) {
    // A provider's own key is sent in place of any sign-in.
    result.paying_variables.emplace_back(key);
    if (request.IsSet(key)) return result.SignedInWithKey();
    result.surface.set_login_command(
        absl::StrCat("export ", ShellQuote(key), "=KEY && yoke relay stop && yoke relay start"));
    return result.SignedOut();
  }
  if (Member(answer, "requiresOpenaiAuth") == false) return result.SignedInWithKey();

  // `codex exec` prefers this key to a sign-in, though the app server ignores it.
  constexpr std::string_view kKey = "CODEX_API_KEY";
  if (!GetEnv(request.Cli({}).environment.value_or(Environment()), kKey).empty()) {
    return result.SignedInWithKey();
  }
  if (kind == "chatgpt") {
    const std::string_view email = StringMember(account, "email");
    return result.SignedInWithPlan(
        email.empty() ? "" : absl::StrCat(email, "\n", StringMember(account, "workspaceName")));
  }
  if (!kind.empty()) return result.SignedInWithKey();
  if (!request.IsSet(kKey)) return result.SignedOut();
  result.paying_variables.emplace_back(kKey);
  result.SignedInWithKey();
}

absl::Status ListModels(Dialogue& server, fleet::ModelListing& listing) {
  Json params = Json::object();
  for (int pages = 0; pages < kMaxPages; ++pages) {
    ABSL_ASSIGN_OR_RETURN(const Json page, Ask(server, "model/list", params));
    AddCodexModels(page, listing);
    const std::string_view cursor = StringMember(page, "nextCursor");
    if (cursor.empty() || listing.partial()) return absl::OkStatus();
    params["cursor"] = cursor;
  }
  return absl::UnavailableError("model/list did not come to an end");
}

absl::Status Probe(const ProbeRequest& request, ProbeResult& result) {
  // With plugins on, each start would synchronise their marketplace.
  ABSL_ASSIGN_OR_RETURN(Dialogue server,
                        Dialogue::Start(request.Cli({"app-server", "-c", "features.plugins=false",
                                                     "-c", "features.apps=false"}),
                                        request.patience));
  ABSL_ASSIGN_OR_RETURN(
      const Json hello,
      Ask(server, "initialize", {{"clientInfo", {{"name", "yoke"}, {"version", kVersion}}}}));
  server.Send({{"method", "initialized"}});
  fleet::SurfaceReading& surface = result.surface;
  surface.set_version(FindVersion(StringMember(hello, "userAgent")));

  ABSL_ASSIGN_OR_RETURN(const Json settings, Ask(server, "config/read"));
  ABSL_ASSIGN_OR_RETURN(const Json account, AskAccount(server));
  const Json& config = Member(settings, "config");
  ReadAccount(request, config, account, result);

  absl::Status listed = ListModels(server, *surface.mutable_listing());
  MarkDefaultModel(*surface.mutable_listing(), StringMember(config, "model"));
  if (!request.read_meter || surface.billing() != "plan") return listed;
  const absl::StatusOr<Json> limits = Ask(server, "account/rateLimits/read", Json());
  if (absl::IsCancelled(limits.status())) return limits.status();
  *surface.mutable_meter() = limits.ok() ? CodexAccountMeter(*limits, absl::Now())
                                         : FailedMeter(limits.status().message());
  return listed;
}

const Registered<AgentProbe> kProbe({
    .surface = "codex-cli",
    .source = "codex app-server model/list",
    .sign_in_files = {"auth.json", "config.toml"},
    .run = &Probe,
});

}  // namespace
}  // namespace yoke
