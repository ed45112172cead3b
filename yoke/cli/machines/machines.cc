#include <algorithm>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/clock.h"
#include "relay/fleet/adapter.h"
#include "routing/machine.h"
#include "routing/meter.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/machines/route.h"
#include "yoke/route/render.h"

namespace yoke {
namespace {

absl::StatusOr<api::MachineList> ListMachines(Context& context,
                                              const api::ListMachinesRequest& request) {
  ABSL_RETURN_IF_ERROR(ReportThisMachine(context));
  return context.Call<api::MachineList>("machines.list", request);
}

// The windows that have not reset, from the probe and from workers.
std::string DescribeQuota(const routing::SurfaceReading& reading, absl::Time now) {
  const routing::Meter meter = AddToMeter(AddToMeter({}, reading.meter), reading.worker_meter);
  std::vector<std::string> parts;
  const auto scope = [](const std::string& name) {
    return name.empty() || name == routing::kEveryModel ? "" : name + " ";
  };
  for (const routing::Window& window : meter.windows) {
    if (!window.used_percent || !window.observed_at || window.resets_at.value_or(now) < now)
      continue;
    parts.push_back(
        absl::StrCat(scope(window.scope), window.minutes ? WindowName(*window.minutes) + " " : "",
                     routing::FormatPercent(std::max(0.0, 100 - *window.used_percent)), " left"));
  }
  for (const routing::LimitRefusal& refusal : meter.refusals) {
    if (refusal.resets_at > now && refusal.refused_at) {
      parts.push_back(
          absl::StrCat(scope(refusal.scope), "refused ", FormatRelative(*refusal.refused_at, now)));
    }
  }
  if (parts.empty()) return reading.meter.reason.empty() ? "no meter" : reading.meter.reason;
  return absl::StrCat(absl::StrJoin(parts, ", "), " (read ",
                      FormatRelative(meter.observed_at.value_or(now), now), ")");
}

void RenderMachines(const api::MachineList& list, Terminal& out) {
  const absl::Time now = FromTimestamp(list.listed_at());
  std::vector<Row> rows;
  for (const fleet::Machine& message : list.machines()) {
    const routing::Machine machine = FromMessage(message);
    const bool live = machine.live_until() >= now;
    Row host = {absl::StrCat(machine.name, machine.id == list.this_machine_id() ? " (this)" : "",
                             machine.borrowed ? " (granted)" : ""),
                machine.id.substr(0, 8),
                {live ? "running" : "stopped", live ? Style::kGood : Style::kWarning},
                FormatRelative(machine.seen_at.value_or(now), now),
                DescribeLanes(machine.live_lanes, machine.max_lanes.has_value(),
                              machine.max_lanes.value_or(0))};
    const size_t before = rows.size();
    for (int i = 0; i < message.heartbeat().surfaces_size(); ++i) {
      const routing::SurfaceReading& reading = machine.surfaces[i];
      if (reading.version.empty()) continue;
      Row& row = rows.emplace_back(rows.size() == before ? host : Row(host.size(), ""));
      row.emplace_back(absl::StrCat(reading.surface, " ", reading.version,
                                    reading.version_below_floor ? " (too old)" : ""));
      row.push_back(reading.sign_in == routing::SignIn::kSignedOut
                        ? Cell("signed out", Style::kWarning)
                        : Cell(BillingName(message.heartbeat().surfaces(i).billing())));
      row.emplace_back(DescribeQuota(reading, now));
    }
    if (rows.size() == before) rows.emplace_back(host).emplace_back("none installed", Style::kDim);
  }
  out.Table({"MACHINE", "ID", "RELAY", "SEEN", "LANES", "SURFACE", "PAID BY", "QUOTA"}, rows);
}

void RenderForgotten(const api::ForgottenMachine& machine, Terminal& out) {
  out.Line(absl::StrCat("Forgot ", machine.name(), ". It returns if its relay reports again."));
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke machines list", "Show the machines that you may use, and their quota",
                        &ListMachines, &RenderMachines),
    CliCommand::Calling<api::MeterHistoryRequest, api::MeterHistory>(
        "yoke machines meters", "Show the history of the quota meters", "machines.meter_history"),
    CliCommand::Calling<api::ForgetMachineRequest, api::ForgottenMachine>(
        "yoke machines forget", "Remove a machine's readings and meter history", "machines.forget",
        &RenderForgotten),
});

}  // namespace
}  // namespace yoke
