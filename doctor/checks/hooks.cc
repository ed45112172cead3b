// Whether agents get Yoke's hooks, guidance and skills. relay/hooks knows the agents' rules.

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/text.h"
#include "doctor/check.h"
#include "doctor/host.h"
#include "relay/hooks/hook_install.h"
#include "relay/hooks/hook_state.h"
#include "relay/hooks/in_use.h"
#include "relay/hooks/project_install.h"
#include "relay/hooks/setup_check.h"

namespace yoke::doctor {
namespace {

constexpr std::string_view kNotInstalled = "Yoke is not installed in this folder.";

absl::Status RefusalOf(const SetupFinding& finding) {
  return Refusal(finding.code, finding.message, finding.recovery);
}

void JudgeFile(const HookHarness& harness, const std::string& path, Findings& findings) {
  for (const SetupFinding& finding : CheckHookFile(harness, path)) {
    WritePlan plan;
    PlanHookRepair(harness, path, plan);
    if (plan.writes.empty()) {
      findings.Fail(RefusalOf(finding));
      continue;
    }
    findings.Fail(Refusal(finding.code, finding.message, ""),
                  Remedy{absl::StrCat("rewrite all of ", path, ", keeping every hook and a backup"),
                         [plan] { return ApplyWritePlan(plan); }});
  }
}

absl::Status CheckFiles(const Subject& subject, HookLevel level, Findings& findings) {
  const bool users = level == HookLevel::kUser;
  if (!users && !subject.checkout) {
    findings.NotApplicable("This folder is not in a repository.");
    return absl::OkStatus();
  }
  std::vector<std::string> seen;
  for (const HookHarness* harness : AllHookHarnesses()) {
    const std::string path = users ? harness->UserFile(subject.environment)
                                   : JoinPath(subject.checkout->root, harness->project_file);
    if (absl::IsNotFound(Stat(path).status())) continue;
    JudgeFile(*harness, path, findings);
    seen.emplace_back(users ? path : harness->project_file);
  }
  seen.empty() ? findings.NotApplicable("There is no hook file.")
               : findings.Pass(absl::StrJoin(seen, ", "));
  return absl::OkStatus();
}

absl::Status CheckProjectFiles(const Subject& subject, Findings& findings) {
  return CheckFiles(subject, HookLevel::kProject, findings);
}

absl::Status CheckUserFiles(const Subject& subject, Findings& findings) {
  return CheckFiles(subject, HookLevel::kUser, findings);
}

// Whether the checkout should have Yoke's files. A linked worktree has only what was committed.
bool ExpectsInstall(const Subject& subject) {
  if (!subject.checkout) return false;
  if (Exists(JoinPath(subject.checkout->root, kInstallRecord))) return true;
  if (subject.host == nullptr || subject.checkout->root != subject.checkout->main_root)
    return false;
  const absl::StatusOr<const Setup*> setup = subject.host->setup();
  return setup.ok() && !(*setup)->project_id.empty();
}

std::vector<absl::Status> Inspect(const HookHarness& harness, const std::string& root,
                                  const Subject& subject,
                                  std::initializer_list<std::string_view> codes) {
  std::vector<absl::Status> found;
  for (const SetupFinding& finding : CheckAgentSetup(harness, {root, subject.environment})) {
    if (std::ranges::count(codes, finding.code) > 0) found.push_back(RefusalOf(finding));
  }
  return found;
}

// What a faulty file holds cannot be judged.
absl::Status RequireSoundFile(const HookHarness& harness, const std::string& root) {
  const std::vector<SetupFinding> faults =
      CheckHookFile(harness, JoinPath(root, harness.project_file));
  return faults.empty() ? absl::OkStatus() : RefusalOf(faults.front());
}

// Fails for each finding with that code, which installing again removes.
absl::Status CheckInstalled(const Subject& subject, std::string_view code, std::string_view passed,
                            Findings& findings) {
  if (!ExpectsInstall(subject)) {
    findings.NotApplicable(std::string(kNotInstalled));
    return absl::OkStatus();
  }
  const std::string& root = subject.checkout->root;
  std::optional<Remedy> remedy;
  if (subject.host != nullptr) {
    remedy = {"put back Yoke's files in this repository",
              [&subject, root] { return subject.host->InstallProject(root); }};
  }
  absl::Status judged;
  for (const HookHarness* harness : AllHookHarnesses()) {
    for (const absl::Status& problem : Inspect(*harness, root, subject, {code}))
      findings.Fail(problem, remedy);
    if (code == "hooks_missing") judged.Update(RequireSoundFile(*harness, root));
  }
  findings.Pass(std::string(passed));
  return judged;
}

absl::Status CheckEntries(const Subject& subject, Findings& findings) {
  return CheckInstalled(subject, "hooks_missing", "Each agent's file has Yoke's hooks.", findings);
}

absl::Status CheckSkills(const Subject& subject, Findings& findings) {
  return CheckInstalled(subject, "skills_missing", "Each agent finds Yoke's skills.", findings);
}

absl::Status CheckGuidance(const Subject& subject, Findings& findings) {
  if (!ExpectsInstall(subject)) {
    findings.NotApplicable(std::string(kNotInstalled));
    return absl::OkStatus();
  }
  const std::string& root = subject.checkout->root;
  if (!Exists(JoinPath(root, "AGENTS.md"))) {
    findings.Fail(Refusal("agents_md_missing", root + " has no AGENTS.md.",
                          "Run `yoke project install --overwrite`."));
  }
  for (const HookHarness* harness : AllHookHarnesses()) {
    for (const absl::Status& problem :
         Inspect(*harness, root, subject, {"agents_md_hidden", "agents_md_plugin_disabled"})) {
      findings.Warn(problem);
    }
  }
  findings.Pass("Nothing hides AGENTS.md.");
  return absl::OkStatus();
}

absl::Status CheckFired(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  std::vector<std::string> seen;
  absl::Status judged;
  for (const HookHarness* harness : AllHookHarnesses()) {
    if (!IsInUse(*harness, subject.environment)) continue;
    const bool in_project = !setup->project_id.empty();
    // Outside a project, only the user's own hooks are in question.
    const std::string root = in_project ? subject.checkout->main_root : "/";
    const std::vector<absl::Status> obstacles =
        Inspect(*harness, root, subject, {"hooks_disabled", "hooks_untrusted"});
    for (const absl::Status& problem : obstacles) {
      in_project&& RefusalCode(problem) == "hooks_disabled" ? findings.Fail(problem)
                                                            : findings.Warn(problem);
    }
    if (!in_project || !obstacles.empty()) continue;
    const Manifest& agent = harness->manifest();
    if (const absl::Status sound = RequireSoundFile(*harness, root); !sound.ok()) {
      judged.Update(sound);
    } else if (const auto at = LastHookInCheckout(setup->hooks_folder, harness->id, root)) {
      seen.push_back(absl::StrCat(agent.name, " ", FormatRelative(*at, subject.now)));
    } else {
      findings.Warn(Refusal(
          "hooks_never_fired", absl::StrCat("No hook of ", agent.name, " has run here yet."),
          absl::StrCat("Open ", agent.name, " in this folder and send a prompt.")));
    }
  }
  seen.empty() ? findings.NotApplicable("No agent here is in a project.")
               : findings.Pass("Last run by " + absl::StrJoin(seen, ", "));
  return judged;
}

absl::Status CheckFailures(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  const std::optional<HookFailure> failure = LastHookFailure(setup->hooks_folder);
  if (!failure || subject.now - failure->at > absl::Hours(1)) {
    findings.Pass("None has failed in the last hour.");
    return absl::OkStatus();
  }
  findings.Fail(
      Refusal("hook_failed",
              absl::StrCat("A hook failed ", FormatRelative(failure->at, subject.now),
                           " and let the agent carry on: ", OneLine(failure->text)),
              absl::StrCat("Once that is fixed, run `rm ",
                           ShellQuote(JoinPath(setup->hooks_folder, "last-failure")), "`.")));
  return absl::OkStatus();
}

const Registered<Checks> kChecks(Checks{
    {51, "project-hook-config-validity", "Each agent loads all of the project's hook file",
     kQuick | kYokeStatus, &CheckProjectFiles},
    {52, "user-hook-config-validity", "Each agent loads all of your own hook file", kQuick,
     &CheckUserFiles},
    {53, "hooks-installed", "The project's hook files have Yoke's entries", kQuick, &CheckEntries},
    {54, "hooks-fired", "Hooks are enabled, trusted and have run", kQuick | kNeedsHost,
     &CheckFired},
    {55, "hook-failures", "No hook has failed lately", kQuick | kNeedsHost | kYokeStatus,
     &CheckFailures},
    {56, "agents-md", "Agents read AGENTS.md", kQuick, &CheckGuidance},
    {57, "skills-link", "Agents find the skills", kQuick, &CheckSkills},
});

}  // namespace
}  // namespace yoke::doctor
