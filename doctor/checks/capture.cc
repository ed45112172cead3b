// Whether capture reads every session file, keeps up, and understands them.

#include <fcntl.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/terminal.h"
#include "doctor/check.h"
#include "doctor/host.h"
#include "relay/capture/discovery.h"
#include "relay/capture/folder_guard.h"
#include "relay/capture/login.h"
#include "relay/capture/privacy.h"
#include "relay/capture/rules.h"

namespace yoke::doctor {
namespace {

constexpr absl::Duration kLateAfter = absl::Minutes(1);

template <absl::Status (*check)(const Subject&, const CaptureLogin&, Findings&)>
absl::Status IfLoggedIn(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  ABSL_ASSIGN_OR_RETURN(const std::optional<CaptureLogin> login, ReadCaptureLogin(setup->home));
  if (login) return check(subject, *login, findings);
  findings.NotApplicable("Capture is off. `yield login` turns it on.");
  return absl::OkStatus();
}

absl::Status CheckFiles(const Subject& subject, const CaptureLogin& login, Findings& findings) {
  const Environment here = AgentHomePaths(subject.environment);
  size_t count = 0;
  for (const AgentHome& home : AgentHomes(login.agent_homes)) {
    const Discovery found = DiscoverSessionFiles({home});
    count += found.files.size();
    absl::Status problem = found.problems.empty() ? absl::OkStatus() : found.problems.front();
    for (const auto& [key, file] : found.files) {
      if (!problem.ok() && !absl::IsNotFound(problem)) break;
      problem = OpenFile(file.path, O_RDONLY | O_NONBLOCK).status();
    }
    if (!problem.ok() && !absl::IsNotFound(problem)) findings.Fail(problem);
    const std::string_view harness = home.format->harness;
    if (const std::string path(GetEnv(here, harness)); path != home.path && Exists(path)) {
      findings.Fail(Refusal("agent_home_moved",
                            absl::StrCat("In this shell ", harness, " writes to ", path,
                                         ", which capture does not follow."),
                            "To follow it instead, run: yield login"));
    }
  }
  findings.Pass(absl::StrCat("Readable session files: ", count, "."));
  return absl::OkStatus();
}

absl::Status CheckLag(const Subject& subject, const CaptureLogin& login, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  CaptureRules rules;
  ABSL_ASSIGN_OR_RETURN(rules.privacy, ReadPrivacy(setup->home));
  if (rules.privacy.IsPaused(subject.now)) {
    findings.NotApplicable("Capture is paused. `yield resume` ends that.");
    return absl::OkStatus();
  }
  const Discovery found = DiscoverSessionFiles(AgentHomes(login.agent_homes));
  ABSL_ASSIGN_OR_RETURN(const capture::Inventory inventory, subject.host->CaptureInventory());
  rules.forgotten_folders.assign(inventory.forgotten_folders().begin(),
                                 inventory.forgotten_folders().end());
  rules.forgotten_ids = {inventory.forgotten_ids().begin(), inventory.forgotten_ids().end()};
  absl::flat_hash_map<FileKey, uint64_t> stored;
  for (const capture::Progress& file : inventory.files()) {
    if (file.name().machine_id().empty()) stored[KeyOf(file.name())] = file.stamp().size();
  }
  FolderGuard guard;
  uint64_t behind = 0;
  absl::Time oldest = subject.now;
  for (const auto& [key, file] : found.files) {
    const auto known = stored.find(key);
    const uint64_t have = known == stored.end() ? 0 : known->second;
    // What is older than the login may have been left out by --new-only.
    if (file.stamp.size() <= have || subject.now - file.modified() < kLateAfter ||
        (known == stored.end() && file.modified() <= login.since) ||
        rules.privacy.IsPaused(file.modified()) || rules.forgotten_ids.contains(file.name.id) ||
        rules.forgotten_ids.contains(file.name.conversation_id)) {
      continue;
    }
    if (rules.has_folder_rules() &&
        guard.Judge(rules, file, 0, true).value_or(FolderGuard::Verdict::kClear) !=
            FolderGuard::Verdict::kClear) {
      continue;
    }
    behind += file.stamp.size() - have;
    oldest = std::min(oldest, file.modified());
  }
  if (behind > 0) {
    findings.Warn(
        Refusal("capture_lagging",
                absl::StrCat("The store lacks ", FormatBytes(behind), " of sessions, some written ",
                             FormatRelative(oldest, subject.now), "."),
                "Run `yield sync`."));
  }
  findings.Pass("The store is up to date.");
  return absl::OkStatus();
}

absl::Status CheckTurns(const Subject& subject, const CaptureLogin&, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const int64_t count, subject.host->SessionsWithoutTurns());
  if (count > 0) {
    findings.Warn(
        Refusal("sessions_without_turns",
                absl::StrCat("Long sessions in which no turn was recognised: ", count,
                             ". An agent may have changed its format; their lines are kept."),
                "Upgrade Yoke, then run `yield sync --rebuild`."));
  }
  findings.Pass("Each long session has turns.");
  return absl::OkStatus();
}

const Registered<Checks> kChecks(Checks{
    {60, "capture-files", "Capture can read the agents' session files",
     kQuick | kNeedsHost | kYieldStatus, &IfLoggedIn<CheckFiles>},
    {61, "capture-lag", "Capture keeps up", kQuick | kNeedsHost, &IfLoggedIn<CheckLag>},
    {62, "capture-turns", "Capture understands the sessions", kNeedsHost, &IfLoggedIn<CheckTurns>},
});

}  // namespace
}  // namespace yoke::doctor
