// yield status and devices, and capture's line in yoke status.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/refusal.h"
#include "relay/capture/discovery.h"
#include "relay/capture/login.h"
#include "yoke/api/capture/status.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/cli/capture/connection.h"
#include "yoke/cli/capture/extensions.h"
#include "yoke/cli/capture/wording.h"
#include "yoke/cli/command.h"
#include "yoke/cli/extensions.h"
#include "yoke/cli/relay/relay.h"
#include "yoke/client/capture/sync.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

absl::Status ReportPrivacy(api::CaptureStatus& status, api::StatusReport& report) {
  ABSL_ASSIGN_OR_RETURN(const Privacy privacy, ReadPrivacy(MachineHome()));
  *status.mutable_privacy() = DescribePrivacy(privacy);
  if (status.privacy().paused()) AddStatusLine(report, "pause", DescribePause(status.privacy()));
  for (const std::string& folder : privacy.excluded) AddStatusLine(report, "excluded", folder);
  return absl::OkStatus();
}

void ReportFiles(const CaptureLogin& login, api::StatusReport& report) {
  for (const AgentHome& home : AgentHomes(login.agent_homes)) {
    const Discovery found = DiscoverSessionFiles({home});
    const std::string_view harness = home.format->harness;
    AddStatusLine(
        report, harness,
        absl::StrCat(CountOf(std::ssize(found.files), "session file"), " in ", home.path));
  }
}

absl::Status ReportStore(Context& context, api::CaptureStatus& status, api::StatusReport& report) {
  ABSL_ASSIGN_OR_RETURN(*status.mutable_captured(),
                        context.Call<api::CaptureTotals>("capture.totals", api::Empty()));
  const api::CaptureTotals& totals = status.captured();
  AddStatusLine(report, "captured",
                absl::StrCat(CountOf(totals.sessions(), "session"), ", ",
                             CountOf(totals.turns(), "turn"), ", ", FormatBytes(totals.bytes())));
  if (totals.damaged_lines() + totals.unknown_lines() > 0) {
    AddStatusLine(report, "not understood",
                  absl::StrCat(CountOf(totals.damaged_lines(), "damaged line"), ", ",
                               CountOf(totals.unknown_lines(), "line"),
                               " of an unknown type (kept as written)"));
  }
  if (totals.sessions_without_turns() > 0) {
    AddStatusLine(report, "without turns",
                  absl::StrCat(CountOf(totals.sessions_without_turns(), "long session"),
                               "; after upgrading Yoke, run: yield sync --rebuild"));
  }
  return absl::OkStatus();
}

void ReportSections(Context& context, api::StatusReport& report) {
  std::vector<YieldStatusSection> sections = Registered<YieldStatusSection>::All();
  std::ranges::sort(sections, {}, &YieldStatusSection::order);
  for (const YieldStatusSection& section : sections) {
    AddStatusIssue(report, section.report(context, report));
  }
}

absl::StatusOr<api::CaptureStatus> Status(Context& context, const api::Empty&) {
  api::CaptureStatus status;
  api::StatusReport report;
  const absl::StatusOr<CaptureLogin> login = RequireCaptureLogin();
  status.set_logged_in(login.ok());
  AddStatusLine(report, "capture",
                login.ok() ? absl::StrCat("on, into \"", login->connection, "\"") : "off");
  AddStatusIssue(report, login.status());
  AddStatusIssue(report, ReportPrivacy(status, report));
  *status.mutable_relay() = GetRelayStatus();
  AddRelayStatus(status.relay(), report);
  if (login.ok()) {
    status.set_connection(login->connection);
    ReportFiles(*login, report);
    context.UseConnection(login->connection);
    AddStatusIssue(report, ReportStore(context, status, report));
    ReportSections(context, report);
  }
  status.set_ok(report.issues().empty());
  status.mutable_lines()->Swap(report.mutable_lines());
  status.mutable_issues()->Swap(report.mutable_issues());
  context.exit_code = status.ok() ? 0 : 1;
  return status;
}

void RenderStatus(const api::CaptureStatus& status, Terminal& out) {
  api::StatusReport report;
  *report.mutable_lines() = status.lines();
  *report.mutable_issues() = status.issues();
  RenderStatusReport(report, out);
}

absl::StatusOr<api::CaptureDevices> Devices(Context& context, const api::Empty& request) {
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  ABSL_ASSIGN_OR_RETURN(auto list,
                        context.Call<api::CaptureDevices>("capture.devices.list", request));
  for (api::CaptureDevice& device : *list.mutable_devices()) {
    if (device.this_computer() && !GetRelayStatus().running()) device.set_online(false);
  }
  ABSL_ASSIGN_OR_RETURN(const auto remote,
                        context.Call<api::RemoteTargets>("remote_runs.targets", request));
  for (const api::RemoteTargets::Target& target : remote.targets()) {
    auto& devices = *list.mutable_devices();
    const auto known =
        std::ranges::find(devices, target.machine_id(), &api::CaptureDevice::machine_id);
    if (known != devices.end()) {
      if (known->online()) *known->mutable_agents() = target.agents();
    } else if (!target.agents().empty()) {  // It runs a relay without capture.
      api::CaptureDevice& device = *devices.Add();
      device.set_machine_id(target.machine_id());
      device.set_name(target.name());
      device.set_online(true);
      *device.mutable_seen_at() = target.seen_at();
      *device.mutable_agents() = target.agents();
    }
  }
  return list;
}

void RenderDevices(const api::CaptureDevices& list, Terminal& out) {
  std::vector<Row> rows;
  for (const api::CaptureDevice& device : list.devices()) {
    rows.push_back({device.name() + (device.this_computer() ? " (this computer)" : ""),
                    device.online() ? Cell("online", Style::kGood) : Cell("offline", Style::kDim),
                    FormatRelative(FromTimestamp(device.seen_at()), absl::Now()),
                    absl::StrCat(device.sessions()), absl::StrJoin(device.agents(), ", "),
                    device.machine_id().substr(0, 8)});
  }
  if (rows.empty()) {
    out.Line("No computer has logged in. Run: yield login");
  } else {
    out.Table({"NAME", "STATE", "SEEN", "SESSIONS", "CAN RUN", "ID"}, rows);
  }
}

absl::Status ReportInYokeStatus(Context&, api::StatusReport& report) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<CaptureLogin> login, ReadCaptureLogin(MachineHome()));
  AddStatusLine(report, "capture",
                login ? absl::StrCat("on, into \"", login->connection, "\" (see yield status)")
                      : "off (turn it on with yield login)");
  return absl::OkStatus();
}

const Registered<StatusSection> kSection({80, &ReportInYokeStatus});

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yield status", "Show capture's health, and the fix for each problem",
                        &Status, &RenderStatus),
    CliCommand::Running("yield devices", "List your computers", &Devices, &RenderDevices),
});

}  // namespace
}  // namespace yoke
