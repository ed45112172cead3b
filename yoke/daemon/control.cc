#include "yoke/daemon/control.h"

#include <fcntl.h>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/process.h"
#include "base/refusal.h"
#include "base/subprocess.h"
#include "base/unix_socket.h"
#include "yoke/api/refusal.h"
#include "yoke/config/config.h"
#include "yoke/daemon/protocol.h"

namespace yoke {

absl::StatusOr<std::string> AskRelay(std::string_view service, std::string_view verb,
                                     std::string_view payload, absl::Duration timeout) {
  const absl::StatusOr<std::string> reply = ExchangeUnix(
      MachinePath(kRelaySocket), absl::StrCat(service, " ", verb, "\n", payload), timeout);
  if (absl::IsUnavailable(reply.status())) {
    return Refusal("relay_not_running", "The relay is not running on this computer.",
                   "Run: yoke relay start", absl::StatusCode::kUnavailable);
  }
  if (!reply.ok() || reply->empty()) {
    return Refusal("relay_not_answering", "The relay did not answer.",
                   absl::StrCat("See ", MachinePath(kRelayLog), ", then run: yoke relay start"),
                   absl::StatusCode::kDeadlineExceeded);
  }
  if (reply->front() == kReplyOk) return reply->substr(1);
  return ParseRefusal(std::string_view(*reply).substr(1));
}

api::RelayStatus GetRelayStatus() {
  api::RelayStatus status;
  const absl::StatusOr<std::string> reply = AskRelay("relay", "status", "", absl::Seconds(10));
  if (!reply.ok() || !status.ParseFromString(*reply)) status.Clear();
  return status;
}

absl::StatusOr<api::RelayStatus> StartRelay() {
  if (api::RelayStatus status = GetRelayStatus(); status.running()) return status;
  ABSL_RETURN_IF_ERROR(SetUpMachine().status());
  ABSL_ASSIGN_OR_RETURN(const Fd log,
                        OpenFile(MachinePath(kRelayLog), O_WRONLY | O_CREAT | O_APPEND));
  // It serves every later command, so it does not take this one's connection or relative paths.
  Environment environment = CurrentEnvironment();
  environment.erase("YOKE_ENV");
  if (environment.contains("YOKE_MACHINE_HOME")) environment["YOKE_MACHINE_HOME"] = MachineHome();
  if (environment.contains("YOKE_MACHINE_CONFIG_FILE"))
    environment["YOKE_MACHINE_CONFIG_FILE"] = ConfigPath();

  // A new daemon exits at once, with success, while another holds the lock. That one may be
  // starting or stopping, so keep trying.
  const absl::Time deadline = absl::Now() + absl::Seconds(60);
  for (int exit_code = 0; exit_code == 0 && absl::Now() < deadline;) {
    ABSL_ASSIGN_OR_RETURN(Subprocess relay,
                          Subprocess::Start({{SiblingProgram("yoke-relay")}, "/", environment},
                                            {.out = log.get(), .err = log.get()}));
    std::optional<int> exited;
    while (!exited && absl::Now() < deadline) {
      exited = relay.Wait(absl::Now() + absl::Milliseconds(2));
      if (api::RelayStatus status = GetRelayStatus(); status.running()) {
        relay.Detach();
        return status;
      }
    }
    exit_code = exited.value_or(1);
  }
  return Refusal("relay_start_failed", "The relay did not start.",
                 absl::StrCat("See the end of ", MachinePath(kRelayLog), "."));
}

absl::Status StopRelay() {
  const api::RelayStatus status = GetRelayStatus();
  const std::optional<ProcessIdentity> relay =
      status.running() ? IdentifyProcess(status.pid()) : std::nullopt;
  if (relay) StopProcess(*relay, absl::Seconds(10));
  return absl::OkStatus();
}

}  // namespace yoke
