#include "yoke/cli/relay/relay.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "base/version.h"
#include "yoke/cli/command.h"
#include "yoke/cli/extensions.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

absl::StatusOr<api::RelayStatus> Start(Context&, const api::Empty&) { return StartRelay(); }

absl::StatusOr<api::RelayStatus> Status(Context&, const api::Empty&) { return GetRelayStatus(); }

absl::StatusOr<api::RelayStatus> Stop(Context&, const api::Empty&) {
  ABSL_RETURN_IF_ERROR(StopRelay());
  return GetRelayStatus();
}

void Render(const api::RelayStatus& relay, Terminal& out) {
  api::StatusReport report;
  AddRelayStatus(relay, report);
  RenderStatusReport(report, out);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke relay start", "Start this computer's daemon", &Start, &Render)
        .Alias("yield daemon start"),
    CliCommand::Running("yoke relay status", "Show whether the daemon runs", &Status, &Render)
        .Alias("yield daemon status"),
    CliCommand::Running("yoke relay stop", "Stop the daemon; launched workers go on", &Stop,
                        &Render)
        .Alias("yield daemon stop"),
});

}  // namespace

void AddRelayStatus(const api::RelayStatus& relay, api::StatusReport& report) {
  if (!relay.running()) {
    AddStatusLine(report, "relay", "stopped");
    return;
  }
  AddStatusLine(report, "relay",
                absl::StrCat("running (pid ", relay.pid(), "), started ",
                             FormatRelative(FromTimestamp(relay.started_at()), absl::Now())));
  if (relay.version() != kVersion) {
    AddStatusIssue(report,
                   Refusal("relay_outdated", "The relay is still version " + relay.version() + ".",
                           "Restart it: yoke relay stop && yoke relay start"));
  }
  for (const api::RelayProblem& problem : relay.problems()) {
    AddStatusIssue(report, Refusal(problem.code(), problem.message(), problem.recovery_hint()));
  }
}

}  // namespace yoke
