#include "base/service_unit/service_unit.h"

#include <unistd.h>

#include <cerrno>

#include "absl/status/status_macros.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/subprocess.h"

namespace yoke {
namespace {

// systemd reads C escapes inside quotes, and expands % everywhere.
std::string Quote(std::string_view word) {
  return absl::StrCat("\"", absl::StrReplaceAll(absl::Utf8SafeCEscape(word), {{"%", "%%"}}), "\"");
}

// What `systemctl enable` would make.
std::string WantsLink(std::string_view name) {
  return absl::StrCat(Dirname(ServiceUnitPath(name)), "/default.target.wants/", name, ".service");
}

bool Systemctl(std::vector<std::string> args) {
  args.insert(args.begin(), {"systemctl", "--user"});
  return RunForOutput({args}, {.timeout = absl::Seconds(20)}).ok();
}

}  // namespace

std::string ServiceUnitPath(std::string_view name) {
  const std::string moved = GetEnv("XDG_CONFIG_HOME");
  return JoinPath(moved.empty() ? JoinPath(HomeDirectory(), ".config") : moved,
                  absl::StrCat("systemd/user/", name, ".service"));
}

absl::Status InstallServiceUnit(const ServiceUnit& unit) {
  // The colon turns off the expansion of variables.
  std::string text = absl::StrCat("[Unit]\nDescription=", unit.description,
                                  "\n\n[Service]\nExecStart=", Quote(":" + unit.argv.at(0)));
  for (size_t i = 1; i < unit.argv.size(); ++i) absl::StrAppend(&text, " ", Quote(unit.argv[i]));
  for (const auto& [name, value] : unit.environment) {
    absl::StrAppend(&text, "\nEnvironment=", Quote(absl::StrCat(name, "=", value)));
  }
  // KillMode lets launched workers outlive it.
  text +=
      "\nRestart=on-failure\nRestartSec=2\nKillMode=process\n\n[Install]\nWantedBy=default."
      "target\n";

  const std::string path = ServiceUnitPath(unit.name);
  const std::string link = WantsLink(unit.name);
  ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(link)), 0755));
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(path, text, 0644));
  if (symlink(path.c_str(), link.c_str()) != 0 && errno != EEXIST)
    return SystemError(errno, "create", link);
  Systemctl({"daemon-reload"});
  return absl::OkStatus();
}

bool StartServiceUnit(std::string_view name) {
  return Systemctl({"start", absl::StrCat(name, ".service")});
}

absl::Status UninstallServiceUnit(std::string_view name) {
  if (!Exists(ServiceUnitPath(name))) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(RemoveTree(WantsLink(name)));
  ABSL_RETURN_IF_ERROR(RemoveTree(ServiceUnitPath(name)));
  Systemctl({"daemon-reload"});
  return absl::OkStatus();
}

}  // namespace yoke
