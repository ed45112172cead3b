// This computer's agents in `yoke relay probe-models`, `yoke onboard` and `yoke status`.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "yoke/api/heartbeat/heartbeat.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/extensions.h"
#include "yoke/cli/heartbeat/describe.h"
#include "yoke/daemon/heartbeat/this_machine.h"

namespace yoke {
namespace {

bool IsLaunchable(const fleet::SurfaceReading& surface) {
  return FindManifest(surface.surface())->cli_surface() == surface.surface();
}

// An agent's name stands for its command line.
absl::StatusOr<std::string> ResolveSurface(std::string_view typed) {
  std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(typed));
  std::vector<std::string_view> known;
  for (const Manifest* agent : AllManifests()) {
    for (const SurfaceManifest& surface : agent->surfaces) known.push_back(surface.id);
  }
  if (name.empty() || std::ranges::count(known, name) > 0) return name;
  if (const Manifest* agent = FindManifest(name)) return std::string(agent->cli_surface());
  return Refusal("unsupported_surface", absl::StrCat("\"", typed, "\" is not a surface."),
                 absl::StrCat("Use one of: ", absl::StrJoin(known, ", "), "."));
}

absl::StatusOr<api::ProbeReport> ProbeModels(Context& context,
                                             const api::ProbeModelsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const std::string only, ResolveSurface(request.surface()));
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  ABSL_RETURN_IF_ERROR(RefreshThisMachine(*config, Freshness::kNow, only));
  if (!config->machine_id.empty()) {
    const absl::StatusOr<Client*> client = context.client();
    const absl::Status sent = client.ok() ? EnsureHeartbeat(*config, **client) : client.status();
    if (!sent.ok())
      context.err().Line(absl::StrCat("Not published: ", sent.message()), Style::kWarning);
  }
  api::ProbeReport report;
  const fleet::Heartbeat heartbeat = LocalHeartbeat(*config);
  for (const fleet::SurfaceReading& surface : heartbeat.surfaces()) {
    if (only.empty() || only == surface.surface()) *report.add_surfaces() = surface;
  }
  return report;
}

std::string ModelNotes(const fleet::ModelEntry& model) {
  std::vector<std::string> notes;
  if (model.is_default()) notes.emplace_back("default");
  if (!model.replaced_by().empty()) notes.push_back("replaced by " + model.replaced_by());
  if (model.has_retires_at())
    notes.push_back("retires " + FormatUtc(FromTimestamp(model.retires_at())));
  return notes.empty() ? "" : absl::StrCat(" (", absl::StrJoin(notes, ", "), ")");
}

void RenderProbes(const api::ProbeReport& report, Terminal& out) {
  const absl::Time now = absl::Now();
  for (const fleet::SurfaceReading& surface : report.surfaces()) {
    const std::string& status = surface.listing().status();
    out.Write(surface.surface(), Style::kBold).Write("  ");
    out.Write(status, status == "ok" ? Style::kGood : Style::kDim).Write("  ");
    out.Line(DescribeSurface(surface, now));
    if (surface.version().empty() && surface.meter().windows().empty()) continue;
    for (const std::string& line : DescribeMeter(surface.meter(), now)) out.Line("  " + line);
    std::vector<Row> rows;
    for (const fleet::ModelEntry& model : surface.listing().models()) {
      rows.push_back({model.model(), absl::StrJoin(model.reasoning_efforts(), ","),
                      model.description() + ModelNotes(model)});
    }
    if (!rows.empty()) out.Table({"MODEL", "EFFORTS", "DESCRIPTION"}, rows, "  ");
  }
}

absl::Status Onboard(Context& context, Onboarding& onboarding) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  ABSL_RETURN_IF_ERROR(EnsureHeartbeat(*config, *client));
  const fleet::Heartbeat heartbeat = LocalHeartbeat(*config);
  for (const fleet::SurfaceReading& surface : heartbeat.surfaces()) {
    if (!IsLaunchable(surface)) continue;
    onboarding.result.add_notes(absl::StrCat(FindManifest(surface.surface())->name, ": ",
                                             DescribeSurface(surface, absl::Now())));
  }
  return absl::OkStatus();
}

absl::Status Report(Context& context, api::StatusReport& report) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const fleet::Heartbeat heartbeat = LocalHeartbeat(*config);
  const absl::Time now = absl::Now();
  AddStatusLine(report, "capacity",
                absl::StrCat(heartbeat.capacity().max_worker_lanes(), " workers at once (from ",
                             heartbeat.capacity().cap_source(), ")"));
  for (const fleet::SurfaceReading& surface : heartbeat.surfaces()) {
    if (!IsLaunchable(surface)) continue;
    const std::string& model = surface.defaults().model();
    const std::string& effort = surface.defaults().reasoning_effort();
    (*report.mutable_preferred_session_models())[surface.surface()] = model;
    (*report.mutable_preferred_session_reasoning_efforts())[surface.surface()] = effort;
    AddStatusLine(report, surface.surface(), DescribeSurface(surface, now));
    if (!model.empty()) AddStatusLine(report, "  model", model);
    if (!effort.empty()) AddStatusLine(report, "  effort", effort);
    if (surface.version().empty() || surface.meter().status() == "unsupported") continue;
    for (const std::string& line : DescribeMeter(surface.meter(), now))
      AddStatusLine(report, "  quota", line);
  }
  return absl::OkStatus();
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke relay probe-models",
                        "Ask this computer's agents for their models and quota now", &ProbeModels,
                        &RenderProbes),
});
const Registered<OnboardingStep> kStep({.order = 90, .plan = nullptr, .apply = &Onboard});
const Registered<StatusSection> kSection({.order = 10, .report = &Report});

}  // namespace
}  // namespace yoke
