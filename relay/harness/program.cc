#include "relay/harness/program.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "base/file.h"
#include "base/refusal.h"

namespace yoke {
namespace {

constexpr std::string_view kInstallFolders[] = {
    "~/.local/bin",   "~/.npm-global/bin", "~/.nvm/versions/node/*/bin",
    "~/.volta/bin",   "~/.bun/bin",        "~/.local/share/pnpm",
    "/usr/local/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin"};

// clang-format off
constexpr std::string_view kCommonVariables[] = {
    "HOME", "USER", "LOGNAME", "SHELL", "PATH", "TMPDIR", "TZ", "TERM", "LANG", "LANGUAGE", "LC_*",
    "XDG_*", "DBUS_SESSION_BUS_ADDRESS", "DO_NOT_TRACK",
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
    "http_proxy", "https_proxy", "all_proxy", "no_proxy",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE",
    "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
    "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM",
    "CARGO_HOME", "RUSTUP_HOME", "GOPATH", "GOROOT", "JAVA_HOME", "NVM_DIR", "PYENV_ROOT",
    "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR",
    "YOKE_MACHINE_HOME", "YOKE_MACHINE_CONFIG_FILE", "YOKE_ENV"};
// clang-format on

// With these, a child takes itself for a part of the session that started the relay.
constexpr std::string_view kIdentityVariables[] = {"YOKE_SESSION_ID", "YOKE_LAUNCH_*"};

template <typename Patterns>
bool MatchesAny(const Patterns& patterns, std::string_view name) {
  return std::ranges::any_of(
      patterns, [&](std::string_view pattern) { return MatchesVariable(pattern, name); });
}

bool IsIdentity(std::string_view name) {
  return MatchesAny(kIdentityVariables, name) ||
         std::ranges::any_of(AllManifests(), [&](const Manifest* manifest) {
           return MatchesAny(manifest->session_id_variables, name) ||
                  MatchesAny(manifest->session_variables, name);
         });
}

// The folders that match `pattern`, each of whose parts may hold one "*".
std::vector<std::string> ExpandFolders(std::string_view pattern, const std::string& home) {
  const bool in_home = pattern.starts_with('~');
  std::vector<std::string> folders = {in_home ? home : "/"};
  for (const std::string_view part :
       absl::StrSplit(pattern.substr(in_home ? 1 : 0), '/', absl::SkipEmpty())) {
    const size_t star = part.find('*');
    for (const std::string& folder : std::exchange(folders, {})) {
      if (star == std::string_view::npos) {
        folders.push_back(JoinPath(folder, part));
        continue;
      }
      for (const std::string& name : ListDirectory(folder).value_or(std::vector<std::string>())) {
        if (name.starts_with(part.substr(0, star)) && name.ends_with(part.substr(star + 1))) {
          folders.push_back(JoinPath(folder, name));
        }
      }
    }
  }
  return folders;
}

std::string NewestExecutable(std::string_view pattern, const std::string& home) {
  std::string newest;
  absl::Time newest_time = absl::InfinitePast();
  for (const std::string& folder : ExpandFolders(Dirname(pattern), home)) {
    std::string path = FindExecutable(Basename(pattern), folder);
    if (path.empty()) continue;
    const absl::Time modified = Stat(path).value_or(FileInfo()).modified;
    if (modified < newest_time) continue;
    newest = std::move(path);
    newest_time = modified;
  }
  return newest;
}

}  // namespace

absl::StatusOr<std::string> FindAgentExecutable(const Manifest& agent, const Environment& parent) {
  std::string path = FindExecutable(agent.executable, GetEnv(parent, "PATH"));
  const std::string home =
      GetEnv(parent, "HOME").empty() ? HomeDirectory() : std::string(GetEnv(parent, "HOME"));
  for (const std::string_view folder : kInstallFolders) {
    if (path.empty()) path = NewestExecutable(JoinPath(folder, agent.executable), home);
  }
  for (const std::string_view candidate : agent.bundled_candidates) {
    if (path.empty()) path = NewestExecutable(candidate, home);
  }
  if (!path.empty()) return path;
  return Refusal(
      "harness_cli_missing",
      absl::StrCat(agent.name, " is not installed: `", agent.executable,
                   "` is neither on PATH nor where its installers put it."),
      "Install it, or add its folder to PATH and run: yoke relay stop && yoke relay start",
      absl::StatusCode::kNotFound);
}

bool MatchesVariable(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

Environment AgentEnvironment(const Manifest& agent, std::string_view executable,
                             const Environment& parent, std::span<const std::string> extra,
                             std::span<const std::string> paying) {
  Environment child;
  bool key_passed = false;
  bool key_withheld = false;
  for (const auto& [name, value] : parent) {
    if (IsIdentity(name)) continue;
    bool passes = MatchesAny(paying, name) || std::ranges::count(extra, name) > 0;
    if (MatchesAny(agent.key_variables, name)) {
      if (!value.empty()) (passes ? key_passed : key_withheld) = true;
    } else if (!MatchesAny(agent.endpoint_variables, name)) {
      passes = passes || name == agent.home_variable || MatchesAny(kCommonVariables, name) ||
               MatchesAny(agent.passed_variables, name) || MatchesAny(extra, name);
    }
    if (passes) child.emplace(name, value);
  }
  if (key_passed || !key_withheld) {
    for (const auto& variable : parent) {
      if (MatchesAny(agent.endpoint_variables, variable.first)) child.insert(variable);
    }
  }

  // A script that was found off PATH has its interpreter beside it.
  std::string& path = child["PATH"];
  if (FindExecutable(agent.executable, path).empty()) {
    absl::StrAppend(&path, path.empty() ? "/usr/bin:/bin:" : ":", Dirname(executable));
  }
  return child;
}

}  // namespace yoke
