// `yoke watch`: the watch module, told about the session that it runs in.

#include <memory>
#include <span>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/time/time.h"
#include "relay/harness/manifest.h"
#include "relay/heartbeat/caller_probe.h"
#include "watch/command_line.h"
#include "yoke/api/sessions/sessions.pb.h"
#include "yoke/cli/command.h"

namespace yoke {
namespace {

// A connection of its own each time: a command may run for hours, and the config may change.
template <typename Response>
absl::StatusOr<Response> CallAs(const std::string& session_id, std::string_view function,
                                const google::protobuf::Message& request) {
  ABSL_ASSIGN_OR_RETURN(const Config config, LoadConfig());
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client, Connect(config));
  return client->Call<Response>(function, request,
                                {.session_id = session_id, .timeout = absl::Seconds(2)});
}

watch::SessionFacts DescribeSession(const AgentSession& session, const Environment& environment) {
  const absl::StatusOr<api::Session> record =
      CallAs<api::Session>(session.id, "sessions.get", api::GetSessionRequest());
  const Manifest* agent = session.harness;
  if (agent == nullptr && record.ok()) agent = FindManifest(record->harness());
  watch::SessionFacts facts;
  if (agent == nullptr) return facts;

  const CallerTraits traits = ProbeCaller(*agent, environment, session.id);
  if (traits.command_limit > absl::ZeroDuration()) facts.foreground_limit = traits.command_limit;
  const AgentWake& wake = agent->agent_wake;
  facts.idle_mechanism = wake.idle_mechanism;
  facts.idle_limit = traits.headless ? wake.headless_limit : wake.interactive_limit;
  if (!GetEnv(environment, "YOKE_LAUNCH_ID").empty() ||
      (record.ok() && !record->launch_id().empty())) {
    facts.kind = watch::SessionKind::kWorker;
  } else if (record.ok()) {
    facts.kind = traits.may_be_subagent ? watch::SessionKind::kSubagent : watch::SessionKind::kMain;
  }
  return facts;
}

int Watch(std::span<const std::string> args) {
  const Environment environment = CurrentEnvironment();
  const AgentSession session = CurrentAgentSession(environment);
  watch::Host host = {.program = {watch::OwnProgram("yoke"), "watch"}};
  if (!session.id.empty()) {
    host.session = [&] { return DescribeSession(session, environment); };
    host.heartbeat = [&] {
      CallAs<api::Empty>(session.id, "sessions.heartbeat", api::Empty()).IgnoreError();
    };
  }
  return watch::Main(args, host);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Raw("yoke watch", "Run a long command, and show only what needs attention", &Watch),
});

}  // namespace
}  // namespace yoke
