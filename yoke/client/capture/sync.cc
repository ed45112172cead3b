#include "yoke/client/capture/sync.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "base/refusal.h"
#include "relay/capture/discovery.h"
#include "relay/capture/privacy.h"
#include "yoke/client/capture/uplink.h"
#include "yoke/config/home.h"
#include "yoke/daemon/control.h"

namespace yoke {

absl::StatusOr<CaptureLogin> RequireCaptureLogin() {
  ABSL_ASSIGN_OR_RETURN(std::optional<CaptureLogin> login, ReadCaptureLogin(MachineHome()));
  if (login) return *std::move(login);
  return Refusal("not_logged_in", "Capture is off on this computer.", "Run: yield login");
}

absl::StatusOr<api::CaptureSyncResult> SyncCapture(Client& client,
                                                   const api::CaptureSyncRequest& request,
                                                   const PassOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const CaptureLogin login, RequireCaptureLogin());
  const absl::StatusOr<std::string> answer =
      AskRelay("capture", "sync", request.SerializeAsString(), absl::Hours(1));
  if (api::CaptureSyncResult result; answer.ok() && result.ParseFromString(*answer)) return result;

  // Whatever kept the daemon from it, trying here gives the result or the cause.
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockImport(/*wait=*/true));
  ClientUplink uplink(client);
  Capturer capturer(MachineHome(), AgentHomes(login.agent_homes), uplink);
  return SyncWith(capturer, login, request, options);
}

absl::StatusOr<api::CaptureSyncResult> SyncWith(Capturer& capturer, const CaptureLogin& login,
                                                const api::CaptureSyncRequest& request,
                                                const PassOptions& options) {
  Discovery found = DiscoverSessionFiles(AgentHomes(login.agent_homes));
  if (!request.conversation_id().empty()) {
    absl::erase_if(found.files, [&](const auto& entry) {
      return entry.second.name.conversation_id != request.conversation_id();
    });
  }
  capturer.Invalidate();
  ABSL_ASSIGN_OR_RETURN(const PassReport report, capturer.Capture(std::move(found), options));
  ABSL_RETURN_IF_ERROR(capturer.ReportProcesses().status());
  api::CaptureSyncResult result;
  result.set_sessions(report.sessions);
  result.set_bytes(report.bytes);
  result.set_excluded_sessions(report.excluded);
  result.set_paused(report.paused);
  for (const absl::Status& status : report.problems) {
    api::CaptureProblem& problem = *result.add_problems();
    problem.set_code(RefusalCode(status));
    problem.set_message(status.message());
    problem.set_recovery_hint(RecoveryHint(status));
  }
  return result;
}

absl::StatusOr<Fd> LockImport(bool wait) {
  const std::string folder = CaptureDirectory(MachineHome());
  ABSL_RETURN_IF_ERROR(MakeDirectories(folder));
  return LockFile(JoinPath(folder, "import.lock"), wait);
}

}  // namespace yoke
