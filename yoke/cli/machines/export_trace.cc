// yoke launch export-trace

#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/time.h"
#include "base/timestamp.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/api/machines/trace.pb.h"
#include "yoke/cli/command.h"
#include "yoke/route/files.h"

namespace yoke {
namespace {

constexpr int kMaxLaunches = 1000;

absl::StatusOr<api::Trace> ExportTrace(Context& context, const api::ExportTraceRequest& request) {
  api::ListMachinesRequest with_models;
  with_models.set_models(true);
  ABSL_ASSIGN_OR_RETURN(auto list, context.Call<api::MachineList>("machines.list", with_models));
  const absl::Time since = request.has_since()
                               ? FromTimestamp(request.since())
                               : FromTimestamp(list.listed_at()) - absl::Hours(24 * 30);
  api::MeterHistoryRequest period;
  *period.mutable_since() = ToTimestamp(since);
  ABSL_ASSIGN_OR_RETURN(const auto history,
                        context.Call<api::MeterHistory>("machines.meter_history", period));
  api::ListLaunchesRequest newest;
  newest.set_limit(kMaxLaunches);
  ABSL_ASSIGN_OR_RETURN(const auto launches,
                        context.Call<api::LaunchList>("launches.list", newest));
  if (history.truncated() ||
      (launches.more() && FromTimestamp(launches.launches().rbegin()->created_at()) >= since)) {
    context.err().Line("The oldest launches or readings are left out; pass a later --since.",
                       Style::kWarning);
  }

  api::Trace trace;
  const auto add = [&](const google::protobuf::Timestamp& at) -> api::TraceEvent& {
    api::TraceEvent& event = *trace.add_events();
    *event.mutable_at() = at;
    return event;
  };
  for (fleet::Machine& machine : *list.mutable_machines()) {
    // Only its present state is known, and the meters come from the history.
    machine.clear_live_lanes();
    machine.mutable_heartbeat()->clear_offline();
    for (fleet::SurfaceReading& reading : *machine.mutable_heartbeat()->mutable_surfaces()) {
      reading.clear_meter();
      reading.clear_worker_meter();
    }
    *add(period.since()).mutable_machine() = std::move(machine);
  }
  for (const api::MeterSample& sample : history.samples()) {
    *add(sample.observed_at()).mutable_meter() = sample;
  }
  for (const api::Launch& launch : launches.launches()) {
    if (FromTimestamp(launch.created_at()) < since) continue;
    api::TraceWork& work = *add(launch.created_at()).mutable_work();
    *work.mutable_request() = launch.request();
    work.set_project_id(launch.project_id());
  }
  SortTrace(trace);
  return trace;
}

void RenderTrace(const api::Trace& trace, Terminal& out) { out.Raw(FormatTraceFile(trace)); }

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke session-control launch export-trace",
                        "Print launches and meters as a trace for yoke-route replay", &ExportTrace,
                        &RenderTrace)
        .Alias("yoke launch export-trace"),
});

}  // namespace
}  // namespace yoke
