#include "base/environment.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"

namespace yoke {
namespace {

std::string AccountField(char* passwd::* field) {
  passwd entry{};
  passwd* found = nullptr;
  char buffer[4096];
  getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
  return found == nullptr ? "" : found->*field;
}

}  // namespace

Environment CurrentEnvironment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    environment.insert(
        std::pair<std::string, std::string>(absl::StrSplit(*entry, absl::MaxSplits('=', 1))));
  }
  return environment;
}

std::string GetEnv(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string_view GetEnv(const Environment& environment, std::string_view name) {
  const auto it = environment.find(name);
  return it == environment.end() ? std::string_view() : it->second;
}

std::string HomeDirectory() {
  const std::string home = GetEnv("HOME");
  return home.empty() ? AccountField(&passwd::pw_dir) : home;
}

std::string UserName() {
  std::string name = GetEnv("USER");
  if (name.empty()) name = AccountField(&passwd::pw_name);
  return name.empty() ? absl::StrCat("user", geteuid()) : name;
}

std::string HostName() {
  char name[256] = {};
  gethostname(name, sizeof name - 1);
  return name;
}

bool RunningAsRoot() { return geteuid() == 0; }

std::string FindExecutable(std::string_view name, std::string_view search_path) {
  for (const std::string_view directory : absl::StrSplit(search_path, ':')) {
    // A relative entry would let the current folder, perhaps a stranger's clone, supply the
    // program.
    if (!directory.starts_with('/')) continue;
    std::string path = JoinPath(directory, name);
    if (access(path.c_str(), X_OK) == 0 && !IsDirectory(path)) return path;
  }
  return "";
}

std::string SiblingProgram(std::string_view name) {
  std::error_code error;
  return JoinPath(Dirname(std::filesystem::read_symlink("/proc/self/exe", error).native()), name);
}

}  // namespace yoke
