// yoke launch --list-models

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "routing/selector.h"
#include "routing/surface.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/machines/route.h"
#include "yoke/config/routing/routing.h"

namespace yoke {
namespace {

api::SurfaceModels Describe(const routing::Surface& surface, const Config& config,
                            const fleet::Heartbeat& heartbeat) {
  api::SurfaceModels models;
  models.set_surface(surface.id);
  *models.mutable_defaults() = SurfaceDefaultsOf(config.document, surface.id);
  const fleet::RoutingTable table = RoutingTableOf(config.document);
  for (const fleet::SurfaceRouting& entry : table.surfaces()) {
    if (entry.surface() == surface.id) *models.mutable_routing() = entry;
  }
  models.mutable_listing()->set_status("unknown");
  for (const fleet::SurfaceReading& reading : heartbeat.surfaces()) {
    if (reading.surface() == surface.id) *models.mutable_listing() = reading.listing();
  }
  models.mutable_reasoning_efforts()->Assign(surface.efforts.begin(), surface.efforts.end());
  std::set<int32_t> windows = {surface.context_suffix_tokens};
  for (const fleet::ModelEntry& entry : models.listing().models()) {
    if (surface.effort_in_token()) windows.insert(routing::LabelContextWindow(entry.description()));
  }
  windows.erase(0);
  models.mutable_context_windows()->Assign(windows.begin(), windows.end());
  return models;
}

absl::StatusOr<api::ModelReport> ListModels(Context& context,
                                            const api::ListModelsRequest& request) {
  if (!request.list_models()) {
    return UsageError("A command is missing.", "See yoke launch --help");
  }
  const routing::Surface* only = routing::FindSurface(request.surface());
  if (only == nullptr && !request.surface().empty()) {
    return routing::UnsupportedSurface(request.surface());
  }
  ABSL_RETURN_IF_ERROR(ReportThisMachine(context));
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  api::ListMachinesRequest mine;
  mine.set_machine(config->machine_id);
  mine.set_models(true);
  ABSL_ASSIGN_OR_RETURN(const auto list, context.Call<api::MachineList>("machines.list", mine));
  api::ModelReport report;
  for (const fleet::Machine& machine : list.machines()) {
    for (const routing::Surface& surface : routing::kSurfaces) {
      if (only != nullptr && only != &surface) continue;
      *report.add_surfaces() = Describe(surface, *config, machine.heartbeat());
    }
  }
  return report;
}

std::string DescribeListing(const fleet::ModelListing& listing) {
  std::string text = listing.status();
  if (listing.has_observed_at()) {
    absl::StrAppend(&text, ", read ",
                    FormatRelative(FromTimestamp(listing.observed_at()), absl::Now()));
  }
  if (!listing.reason().empty()) absl::StrAppend(&text, " (", listing.reason(), ")");
  if (listing.partial()) absl::StrAppend(&text, "; others may also run");
  return text;
}

std::string Notes(const fleet::ModelEntry& entry) {
  std::vector<std::string> notes;
  if (entry.is_default()) notes.emplace_back("vendor default");
  if (!entry.resolved_model().empty()) notes.push_back("is " + entry.resolved_model());
  if (!entry.default_reasoning_effort().empty()) {
    notes.push_back(entry.default_reasoning_effort() + " by default");
  }
  if (!entry.replaced_by().empty()) notes.push_back("replaced by " + entry.replaced_by());
  if (entry.has_retires_at()) {
    notes.push_back("retires " + FormatUtc(FromTimestamp(entry.retires_at())));
  }
  return absl::StrJoin(notes, "; ");
}

void RenderSurface(const api::SurfaceModels& models, Terminal& out) {
  const auto or_else = [](const std::string& text, const char* otherwise) {
    return text.empty() ? Cell(otherwise, Style::kDim) : Cell(text);
  };
  const fleet::SurfaceRouting& routing = models.routing();
  std::vector<Row> facts = {
      {"default model", or_else(models.defaults().model(), "vendor default")},
      {"default effort", or_else(models.defaults().reasoning_effort(), "vendor default")},
      {"tier1", routing.tier1()},
      {"tier2", routing.tier2()},
      {"worker tier", routing.worker_tier()},
      {"excluded", absl::StrJoin(routing.excluded(), ", ")},
      {"fallbacks", absl::StrJoin(routing.fallbacks(), ", ")},
      {"efforts", absl::StrJoin(models.reasoning_efforts(), ", ")},
      {"context windows", or_else(absl::StrJoin(models.context_windows(), ", ",
                                                [](std::string* text, int32_t tokens) {
                                                  *text += routing::FormatContextWindow(tokens);
                                                }),
                                  "none to choose")},
      {"models", DescribeListing(models.listing())}};
  std::erase_if(facts, [](const Row& row) { return row[1].text.empty(); });
  out.Line(models.surface(), Style::kBold).Table({}, facts, "  ");
  std::vector<Row> rows;
  for (const fleet::ModelEntry& entry : models.listing().models()) {
    rows.push_back({entry.model(), absl::StrJoin(entry.reasoning_efforts(), ","),
                    Ellipsize(OneLine(entry.description()), 50), Notes(entry)});
  }
  if (!rows.empty()) out.Line().Table({"MODEL", "EFFORTS", "DESCRIPTION", "NOTES"}, rows, "  ");
}

void RenderModels(const api::ModelReport& report, Terminal& out) {
  for (int i = 0; i < report.surfaces_size(); ++i) {
    if (i > 0) out.Line();
    RenderSurface(report.surfaces(i), out);
  }
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke session-control launch", "Route and start unattended workers",
                        &ListModels, &RenderModels)
        .Alias("yoke launch"),
});

}  // namespace
}  // namespace yoke
