#include "relay/capture/login.h"

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/json.h"
#include "base/refusal.h"
#include "relay/capture/privacy.h"

namespace yoke {
namespace {

std::string LoginPath(const std::string& machine_home) {
  return JoinPath(CaptureDirectory(machine_home), "login.json");
}

}  // namespace

absl::StatusOr<std::optional<CaptureLogin>> ReadCaptureLogin(const std::string& machine_home) {
  const std::string path = LoginPath(machine_home);
  const absl::StatusOr<Json> json = ReadJsonFile(path);
  if (absl::IsNotFound(json.status())) return std::nullopt;
  if (!json.ok() || StringMember(*json, "connection").empty() ||
      !Member(*json, "since_ms").is_number_integer()) {
    return Refusal("capture_login_invalid", absl::StrCat(path, " cannot be read."),
                   "Run `yield logout`, then `yield login`.");
  }
  CaptureLogin login = {.connection = std::string(StringMember(*json, "connection")),
                        .since = absl::FromUnixMillis(Member(*json, "since_ms").get<int64_t>())};
  for (const auto& [harness, home] : Member(*json, "agent_homes").items()) {
    if (home.is_string()) login.agent_homes[harness] = home.get<std::string>();
  }
  return login;
}

absl::Status WriteCaptureLogin(const std::string& machine_home, const CaptureLogin& login) {
  Json json = {{"connection", login.connection}, {"since_ms", absl::ToUnixMillis(login.since)}};
  for (const auto& [harness, home] : login.agent_homes) json["agent_homes"][harness] = home;
  ABSL_RETURN_IF_ERROR(MakeDirectories(CaptureDirectory(machine_home)));
  return WriteFileAtomically(LoginPath(machine_home), DumpJson(json, 2) + "\n");
}

absl::Status RemoveCaptureLogin(const std::string& machine_home) {
  return RemoveTree(LoginPath(machine_home));
}

}  // namespace yoke
