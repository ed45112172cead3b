// The config, the disk, secrets, the programs and the daemon.

#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/terminal.h"
#include "base/text.h"
#include "doctor/check.h"
#include "doctor/host.h"
#include "relay/capture/login.h"

namespace yoke::doctor {
namespace {

constexpr uint64_t kFullBelow = 4'000'000;
constexpr uint64_t kLowBelow = 200'000'000;

absl::Status CheckConfig(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  findings.Pass(setup->config_path);
  return absl::OkStatus();
}

absl::Status CheckDisk(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  // Either may be a link to another disk.
  for (const std::string& folder : {setup->store_folder, setup->home}) {
    if (!Exists(folder) || !findings.found.empty()) continue;
    std::error_code error;
    const uint64_t room = std::filesystem::space(folder, error).available;
    if (error) return SystemError(error.value(), "measure", folder);
    const std::string left = absl::StrCat(FormatBytes(room), " free");
    const auto refusal = [&](const char* code, const char* state) {
      return Refusal(code, absl::StrCat("The disk of ", folder, " is ", state, ": ", left, "."),
                     "Free some space on it. `yoke worktrees prune` and `yield gc` may help.");
    };
    findings.Pass(left);
    if (room < kFullBelow) {
      findings.Fail(refusal("disk_full", "full"));
    } else if (room < kLowBelow) {
      findings.Warn(refusal("disk_low", "nearly full"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSecretModes(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  std::set<std::string> paths(setup->credential_paths.begin(), setup->credential_paths.end());
  paths.insert(setup->home);
  if (const std::string secrets = JoinPath(setup->home, "secrets"); Exists(secrets)) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> names, ListDirectory(secrets));
    for (const std::string& name : names) paths.insert(JoinPath(secrets, name));
  }
  for (const std::string& path : paths) {
    const absl::StatusOr<FileInfo> file = Stat(path);
    if (absl::IsNotFound(file.status())) continue;
    ABSL_RETURN_IF_ERROR(file.status());
    if ((file->mode & 077) == 0) continue;
    const absl::Status exposed =
        Refusal("secret_exposed",
                absl::StrFormat("%s is open to other users (mode %o).", path, file->mode & 0777),
                absl::StrCat("Run `chmod go= ", ShellQuote(path), "`."));
    // A file that the user keeps elsewhere may be shared on purpose.
    if (!IsWithin(path, setup->home)) {
      findings.Warn(exposed);
      continue;
    }
    findings.Fail(exposed,
                  Remedy{absl::StrCat("make ", path, " private"), [path, mode = file->mode & 0700] {
                           return chmod(path.c_str(), mode) == 0
                                      ? absl::OkStatus()
                                      : SystemError(errno, "protect", path);
                         }});
  }
  findings.Pass(absl::StrCat("Only you can read ", setup->home, " and your credentials."));
  return absl::OkStatus();
}

absl::Status CheckPrograms(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  const std::string_view path = GetEnv(subject.environment, "PATH");
  const std::string yoke = FindExecutable("yoke", path);
  findings.Pass(yoke);
  if (yoke.empty()) {
    findings.Warn(Refusal("yoke_not_on_path",
                          "An agent started from this shell will not find `yoke`.",
                          absl::StrCat("Add ", Dirname(SiblingProgram("yoke")),
                                       " to PATH in your shell's profile.")));
  }
  if (FindExecutable("yoke-hook", absl::StrCat(path, ":", setup->home, "/bin")).empty()) {
    findings.Fail(
        Refusal("hook_program_missing", "Hooks do nothing, as they cannot find yoke-hook.", ""),
        Remedy{"link it to this installation",
               [&subject] { return subject.host->LinkHookProgram(); }});
  }
  return absl::OkStatus();
}

absl::Status CheckRelay(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  ABSL_ASSIGN_OR_RETURN(const RelayState relay, subject.host->Relay());
  for (const absl::Status& problem : relay.problems) findings.Fail(problem);
  if (relay.running) {
    findings.Pass("It is running.");
    return absl::OkStatus();
  }
  const Remedy start = {"start it", [&subject] { return subject.host->StartRelay(); }};
  ABSL_ASSIGN_OR_RETURN(const auto login, ReadCaptureLogin(setup->home));
  if (login) {
    findings.Fail(
        Refusal("relay_not_running", "New lines are not being captured, as the daemon is stopped.",
                "Run `yield daemon start`."),
        start);
  } else {
    findings.Warn(Refusal("relay_not_running",
                          "The relay is stopped, so other computers cannot launch work here.",
                          "Run `yoke relay start`."),
                  start);
  }
  return absl::OkStatus();
}

constexpr int kTraits = kQuick | kNeedsHost;

const Registered<Checks> kChecks(Checks{
    {10, "config-validation", "The config is valid and the computer is onboarded", kTraits,
     &CheckConfig},
    {11, "disk-space", "Yoke's disk has room", kTraits | kYokeStatus | kYieldStatus, &CheckDisk},
    {12, "secret-modes", "Secrets are private", kTraits | kYokeStatus, &CheckSecretModes},
    {13, "programs-on-path", "Agents and hooks find Yoke's programs", kTraits, &CheckPrograms},
    {30, "relay", "The daemon runs and reports no problem", kTraits | kYieldStatus, &CheckRelay},
});

}  // namespace
}  // namespace yoke::doctor
