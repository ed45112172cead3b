#include "relay/guard/folder.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <system_error>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "re2/re2.h"

namespace yoke {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxPathBytes = 4096;
constexpr std::string_view kSystemFolder = "/usr";
constexpr std::string_view kConfiguration[] = {
    ".git",   ".gitattributes", ".gitconfig", ".githooks", ".gitmodules",
    ".husky", ".lfsconfig",     ".envrc",     ".agents",   ".yoke"};

absl::Status Denied(std::string_view path, std::string_view why) {
  return absl::PermissionDeniedError(absl::StrCat(path, " ", why));
}

// Agents trim paths, expand "~" and fold "..", each in its own way, so none of that is taken.
absl::StatusOr<std::string> Absolute(const std::string& directory, std::string_view path) {
  static const LazyRE2 kPlain = {R"([^\pZ\pC~](?:\PC*[^\pZ\pC])?)"};
  if (path.size() > kMaxPathBytes || !RE2::FullMatch(path, *kPlain)) {
    return Denied(absl::StrCat("\"", path, "\""), "is not a plain path");
  }
  const std::string whole = absl::StrCat(path.starts_with('/') ? "" : directory, "/", path);
  std::string absolute;
  for (const std::string_view name : absl::StrSplit(whole, '/', absl::SkipEmpty())) {
    if (name == "..") return Denied(path, "climbs with \"..\"");
    if (name != ".") absl::StrAppend(&absolute, "/", name);
  }
  return absolute.empty() ? "/" : absolute;
}

}  // namespace

absl::Status GuardedFolder::MayRead(std::string_view path) const {
  ABSL_ASSIGN_OR_RETURN(const std::string absolute, Absolute(directory, path));
  const std::string real = CanonicalPath(absolute);
  if (IsWithin(real, root)) return absl::OkStatus();
  if (IsWithin(absolute, root)) return Denied(path, "leaves the folder through a symlink");
  if (IsWithin(real, kSystemFolder)) return absl::OkStatus();
  return Denied(path, "is outside the run's folder");
}

absl::Status GuardedFolder::MayEdit(std::string_view path) const {
  ABSL_ASSIGN_OR_RETURN(const std::string absolute, Absolute(directory, path));
  if (!IsWithin(absolute, root)) return Denied(path, "is outside the run's folder");
  std::string walked = root;
  const std::string_view below = std::string_view(absolute).substr(root.size());
  for (const std::string_view name : absl::StrSplit(below, '/', absl::SkipEmpty())) {
    const std::string lower = absl::AsciiStrToLower(name);
    if (std::ranges::count(kConfiguration, lower) + std::ranges::count(agent_names, lower) > 0) {
      return Denied(path, "configures git, an agent or its hooks");
    }
    absl::StrAppend(&walked, "/", name);
    std::error_code error;
    const fs::file_type type = fs::symlink_status(walked, error).type();
    if (type == fs::file_type::not_found || type == fs::file_type::directory) continue;
    if (type == fs::file_type::symlink) return Denied(path, "goes through a symlink");
    if (type != fs::file_type::regular || fs::hard_link_count(walked, error) != 1) {
      return Denied(path, "is not an ordinary file");
    }
  }
  return absl::OkStatus();
}

}  // namespace yoke
