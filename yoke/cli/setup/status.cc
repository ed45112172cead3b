#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/version.h"
#include "yoke/cli/command.h"
#include "yoke/cli/extensions.h"
#include "yoke/cli/relay/relay.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

absl::Status ReportProject(Context& context, const Config& config, api::StatusReport& report) {
  // Asked for outside a project too, to learn whether the universe answers.
  ABSL_ASSIGN_OR_RETURN(const auto list,
                        context.Call<api::ProjectList>("projects.list", api::Empty()));
  const RegisteredCheckout* here = config.CheckoutAt(CurrentDirectory());
  if (here == nullptr) {
    AddStatusLine(report, "project", "none in this folder (add it with yoke onboard)");
    return absl::OkStatus();
  }
  const auto project = std::ranges::find(list.projects(), here->project_id, &api::Project::id);
  if (project == list.projects().end()) {
    return Refusal("project_not_found", "This folder's project is not in this universe.",
                   "Run: yoke onboard");
  }
  *report.mutable_project() = *project;
  AddStatusLine(report, "project",
                absl::StrCat(project->prefix(), " (", project->name(), ") at ", here->checkout));
  return absl::OkStatus();
}

absl::Status Report(Context& context, api::StatusReport& report) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const Connection& connection = config->connections.at(config->active);
  report.set_machine_id(config->machine_id);
  report.set_machine_name(config->machine_name);
  report.set_connection(connection.name);
  report.set_transport(connection.transport);
  ABSL_RETURN_IF_ERROR(context.client().status());
  AddStatusLine(report, "machine",
                absl::StrCat(config->machine_name, " (", config->machine_id, ")"));
  AddStatusLine(
      report, "connection",
      connection.transport == Connection::kLocal
          ? connection.name
          : absl::StrCat(connection.name, " (",
                         connection.api_url.empty() ? connection.transport : connection.api_url,
                         ")"));
  AddStatusIssue(report, ReportProject(context, *config, report));
  *report.mutable_relay() = GetRelayStatus();
  AddRelayStatus(report.relay(), report);

  std::vector<StatusSection> sections = Registered<StatusSection>::All();
  std::ranges::sort(sections, {}, &StatusSection::order);
  for (const StatusSection& section : sections)
    AddStatusIssue(report, section.report(context, report));
  return absl::OkStatus();
}

absl::StatusOr<api::StatusReport> Status(Context& context, const api::Empty&) {
  api::StatusReport report;
  report.set_version(kVersion);
  report.set_config(ConfigPath());
  AddStatusLine(report, "yoke", kVersion);
  AddStatusLine(report, "config", ConfigPath());
  AddStatusIssue(report, Report(context, report));
  report.set_ok(report.issues().empty());
  context.exit_code = report.ok() ? 0 : 1;
  return report;
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke status", "Show this computer's set-up and what is wrong with it",
                        &Status, &RenderStatusReport),
});

}  // namespace
}  // namespace yoke
