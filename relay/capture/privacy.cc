#include "relay/capture/privacy.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/json.h"
#include "base/refusal.h"

namespace yoke {
namespace {

std::string PrivacyPath(const std::string& machine_home) {
  return JoinPath(CaptureDirectory(machine_home), "privacy.json");
}

absl::Status Unreadable(const std::string& path, std::string_view cause) {
  return Refusal("privacy_invalid",
                 absl::StrCat("Nothing is captured, because ", path, " is not valid: ", cause),
                 "Repair the file, or remove it and run `yield exclude` again for each folder.");
}

}  // namespace

bool Privacy::IsPaused(absl::Time time) const {
  // A clock that was set back does not end a pause.
  return !pauses.empty() && time < pauses.back().until;
}

bool Privacy::IsExcluded(const std::string& folder) const {
  if (excluded.empty() || folder.empty()) return false;
  const std::string resolved = CanonicalPath(folder);
  return std::ranges::any_of(excluded, [&](const std::string& root) {
    return IsWithin(folder, root) || IsWithin(resolved, CanonicalPath(root));
  });
}

std::string CaptureDirectory(const std::string& machine_home) {
  return JoinPath(machine_home, "capture");
}

absl::StatusOr<Privacy> ReadPrivacy(const std::string& machine_home) {
  const std::string path = PrivacyPath(machine_home);
  const absl::StatusOr<Json> json = ReadJsonFile(path);
  if (absl::IsNotFound(json.status())) return Privacy();
  if (!json.ok()) return Unreadable(path, json.status().message());
  if (!Member(*json, "pauses").is_array() || !Member(*json, "excluded").is_array()) {
    return Unreadable(path, "it needs the lists `pauses` and `excluded`.");
  }
  Privacy privacy;
  for (const Json& pause : Member(*json, "pauses")) {
    const Json& from = Member(pause, "from_ms");
    const Json& until = Member(pause, "until_ms");
    if (!from.is_number_integer()) return Unreadable(path, "a pause lacks `from_ms`.");
    TimeSpan& span = privacy.pauses.emplace_back(absl::FromUnixMillis(from.get<int64_t>()));
    if (until.is_number_integer()) span.until = absl::FromUnixMillis(until.get<int64_t>());
  }
  for (const Json& folder : Member(*json, "excluded")) {
    if (!folder.is_string() || !folder.get<std::string>().starts_with('/')) {
      return Unreadable(path, "an excluded folder is not an absolute path.");
    }
    privacy.excluded.push_back(folder.get<std::string>());
  }
  return privacy;
}

absl::Status WritePrivacy(const std::string& machine_home, const Privacy& privacy) {
  Json json = {{"pauses", Json::array()}, {"excluded", privacy.excluded}};
  for (const TimeSpan& span : privacy.pauses) {
    Json pause = {{"from_ms", absl::ToUnixMillis(span.from)}};
    if (span.until != absl::InfiniteFuture()) pause["until_ms"] = absl::ToUnixMillis(span.until);
    json["pauses"].push_back(std::move(pause));
  }
  ABSL_RETURN_IF_ERROR(MakeDirectories(CaptureDirectory(machine_home)));
  return WriteFileAtomically(PrivacyPath(machine_home), DumpJson(json, 2) + "\n");
}

}  // namespace yoke
