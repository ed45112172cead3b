#include "yoke/cli/doctor/run_doctor.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "doctor/render.h"
#include "doctor/runner.h"
#include "yoke/cli/doctor/computer_host.h"

namespace yoke {

absl::StatusOr<doctor::Report> RunDoctor(const api::DoctorRequest& request,
                                         const std::string& directory,
                                         std::string_view session_id) {
  std::optional<Freshness> probe;
  if (request.session() || !request.only().empty()) probe = Freshness::kValid;
  if (request.full()) probe = Freshness::kNow;
  const std::unique_ptr<doctor::Host> host = NewComputerHost(LoadConfig(), directory, probe);
  doctor::Subject subject = doctor::SubjectAt(directory, host.get());
  if (!session_id.empty()) subject.session.id = session_id;
  const doctor::Scope scope = {
      .sets = (request.quick() ? doctor::kQuick : 0) | (request.session() ? doctor::kSession : 0),
      .full = request.full(),
      .project_checks = request.project_checks(),
      .only = {request.only().begin(), request.only().end()}};
  ABSL_ASSIGN_OR_RETURN(const doctor::Checks checks, doctor::SelectChecks(scope, subject));
  doctor::Report report = doctor::RunChecks(checks, subject, {.fix = request.fix()});
  if (!request.junit().empty())
    ABSL_RETURN_IF_ERROR(doctor::WriteJunitXml(report, request.junit()));
  return report;
}

}  // namespace yoke
