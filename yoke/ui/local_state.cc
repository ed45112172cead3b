#include "yoke/ui/local_state.h"

#include <unistd.h>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/http/origin.h"
#include "base/id.h"
#include "base/process.h"
#include "base/refusal.h"
#include "yoke/api/json.h"
#include "yoke/config/home.h"

namespace yoke {
namespace {

constexpr char kToken[] = "secrets/workbench";
constexpr char kState[] = "ui.json";
constexpr int kDefaultPort = 8688;
constexpr size_t kTokenBytes = 32;

// Empty unless the file holds a whole token.
std::string ReadToken() {
  std::string token = ReadFile(MachinePath(kToken)).value_or("");
  absl::StripAsciiWhitespace(&token);
  return token.size() == 2 * kTokenBytes ? token : "";
}

}  // namespace

absl::StatusOr<std::string> UiToken() {
  if (std::string token = ReadToken(); !token.empty()) return token;
  std::string token = RandomHex(kTokenBytes);
  ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(MachinePath(kToken)))));
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(MachinePath(kToken), token + "\n"));
  return token;
}

api::UiStatus ReadUiStatus() {
  api::UiStatus status;
  if (!JsonToMessage(ReadFile(MachinePath(kState)).value_or(""), status).ok() ||
      !CheckUiAddress(status.host(), status.port()).ok()) {
    status.Clear();
    status.set_host("127.0.0.1");
    status.set_port(kDefaultPort);
  }
  status.set_running(status.pid() > 0 && IsRunning({status.pid(), status.start_ticks()}));
  if (!status.running()) {
    status.clear_pid();
    status.clear_start_ticks();
  }
  if (const std::string token = ReadToken(); !token.empty()) {
    const std::string& host = status.host();
    status.set_url(absl::StrCat("http://", absl::StrContains(host, ':') ? "[" + host + "]" : host,
                                ":", status.port(), "/?token=", token));
  }
  return status;
}

absl::Status RecordUiStart(const std::string& host, int port) {
  api::UiStatus status;
  status.set_host(host);
  status.set_port(port);
  status.set_pid(getpid());
  status.set_start_ticks(IdentifyProcess(getpid()).value_or(ProcessIdentity()).start_ticks);
  return WriteFileAtomically(MachinePath(kState), MessageToJson(status));
}

absl::Status CheckUiAddress(const std::string& host, int port) {
  if (port < 1 || port > 65535) {
    return UsageError("--port takes a whole number from 1 to 65535.", "Correct it.");
  }
  if (IsLoopback(host)) return absl::OkStatus();
  return Refusal(
      "host_not_loopback",
      absl::StrCat("The workbench can start agents, so it does not listen on ", host, "."),
      "Use 127.0.0.1. From elsewhere, use an SSH tunnel, or a server: yoke ui link");
}

}  // namespace yoke
