// yoke doctor, and the checks that the two status commands share with it.

#include <memory>
#include <optional>

#include "absl/status/status_macros.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "doctor/render.h"
#include "doctor/runner.h"
#include "yoke/cli/capture/extensions.h"
#include "yoke/cli/command.h"
#include "yoke/cli/doctor/computer_host.h"
#include "yoke/cli/doctor/run_doctor.h"
#include "yoke/cli/extensions.h"

namespace yoke {
namespace {

absl::StatusOr<doctor::Report> Doctor(Context& context, const api::DoctorRequest& request) {
  absl::StatusOr<doctor::Report> report =
      RunDoctor(request, CurrentDirectory(), context.session_id());
  if (report.ok() && !report->ok()) context.exit_code = 1;
  return report;
}

// Only failures are issues, since an issue makes the command exit 1.
template <doctor::Trait set>
absl::Status ReportFailures(Context& context, api::StatusReport& status) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const std::unique_ptr<doctor::Host> host =
      NewComputerHost(*config, CurrentDirectory(), std::nullopt);
  const doctor::Subject subject = doctor::SubjectAt(CurrentDirectory(), host.get());
  ABSL_ASSIGN_OR_RETURN(const doctor::Checks checks, doctor::SelectChecks({.sets = set}, subject));
  const doctor::Report report = doctor::RunChecks(checks, subject);
  for (const doctor::Result& check : report.checks()) {
    for (const doctor::Problem& problem : check.problems()) {
      if (!problem.fails()) continue;
      AddStatusIssue(status, Refusal(problem.code(), problem.message(), problem.recovery_hint()));
    }
  }
  return absl::OkStatus();
}

const Registered<StatusSection> kSection({90, &ReportFailures<doctor::kYokeStatus>});
const Registered<YieldStatusSection> kYieldSection({10, &ReportFailures<doctor::kYieldStatus>});

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke doctor run", "Check this computer and project, and name each fix",
                        &Doctor, &doctor::RenderReport)
        .Alias("yoke doctor"),
});

}  // namespace
}  // namespace yoke
