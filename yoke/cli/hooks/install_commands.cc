// Installing in a project and for the user, as commands and as steps of onboarding and login.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "relay/hooks/hook_install.h"
#include "relay/hooks/in_use.h"
#include "relay/hooks/project_install.h"
#include "relay/hooks/setup_check.h"
#include "yoke/api/hooks/hooks.pb.h"
#include "yoke/cli/capture/extensions.h"
#include "yoke/cli/command.h"
#include "yoke/cli/extensions.h"
#include "yoke/hook/program_link.h"
#include "yoke/skills/content.h"

namespace yoke {
namespace {

absl::StatusOr<std::string> ProjectRoot() {
  if (const std::optional<Checkout> checkout = FindCheckout(CurrentDirectory())) {
    return checkout->root;
  }
  return Refusal("project_required", "This folder is not in a git repository.",
                 "Run this in the project's folder.");
}

void AddProblem(const SetupFinding& finding, std::string_view harness, api::FileChanges& result) {
  api::SetupProblem& problem = *result.add_problems();
  problem.set_code(finding.code);
  problem.set_message(finding.message);
  problem.set_recovery_hint(finding.recovery);
  if (!harness.empty()) problem.set_harness(harness);
}

absl::StatusOr<api::FileChanges> Carry(const WritePlan& plan, bool apply) {
  if (apply) ABSL_RETURN_IF_ERROR(ApplyWritePlan(plan));
  api::FileChanges result;
  result.set_applied(apply);
  for (const PlannedWrite& write : plan.writes) {
    api::FileChange& change = *result.add_changes();
    change.set_action(WriteActionName(write.action));
    change.set_path(write.path);
  }
  for (const SetupFinding& finding : plan.left_alone) AddProblem(finding, "", result);
  return result;
}

// A line for each file that users know, and one for each folder of ours.
std::vector<std::string> DescribePlan(const WritePlan& plan) {
  std::vector<std::string> lines;
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string>> ours;
  for (const PlannedWrite& write : plan.writes) {
    std::string_view name = write.path;
    if (!plan.root.empty()) absl::ConsumePrefix(&name, plan.root + "/");
    const std::string_view action = WriteActionName(write.action);
    if (write.purpose.empty()) {
      const std::string_view folder =
          IsWithin(name, kSkillsFolder) ? kSkillsFolder : name.substr(0, name.find('/', 6));
      ours[{action, std::string(folder)}].emplace_back(name);
      continue;
    }
    const bool linked =
        write.action == WriteAction::kUpdate && CanonicalPath(write.path) != write.path;
    lines.push_back(absl::StrCat(action, " ", name,
                                 linked ? " (really " + CanonicalPath(write.path) + ")" : "", ": ",
                                 write.purpose));
  }
  for (const auto& [key, names] : ours) {
    lines.push_back(names.size() == 1
                        ? absl::StrCat(key.first, " ", names[0])
                        : absl::StrCat(key.first, " ", key.second, "/: ", names.size(), " files"));
  }
  return lines;
}

absl::StatusOr<api::FileChanges> ShowAndCarry(Context& context, const WritePlan& plan, bool apply) {
  context.out().Line(plan.writes.empty() ? "Nothing to write." : "Write plan", Style::kBold);
  for (const std::string& line : DescribePlan(plan)) context.out().Line("  " + line);
  context.out().Flush();
  return Carry(plan, apply);
}

void AddSetupProblems(const std::string& root, api::FileChanges& result) {
  const Environment environment = CurrentEnvironment();
  for (const HookHarness* harness : AllHookHarnesses()) {
    const std::string file = JoinPath(root, harness->project_file);
    const bool named = std::ranges::any_of(result.problems(), [&](const auto& problem) {
      return problem.message().find(file) != std::string::npos;
    });
    for (const SetupFinding& finding : IsInUse(*harness, environment)
                                           ? CheckAgentSetup(*harness, {root, environment})
                                           : CheckHookFile(*harness, file)) {
      if (named && finding.code == "hook_file_dropped") continue;
      AddProblem(finding, harness->id, result);
    }
  }
}

void Render(const api::FileChanges& result, Terminal& out) {
  if (result.applied() && !result.changes().empty()) out.Line("Written.", Style::kGood);
  for (const api::SetupProblem& problem : result.problems()) {
    out.Line(problem.message(), Style::kWarning).Line("  " + problem.recovery_hint());
  }
}

absl::StatusOr<api::FileChanges> InstallProject(Context& context,
                                                const api::InstallProjectRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const std::string root, ProjectRoot());
  ABSL_ASSIGN_OR_RETURN(const WritePlan plan,
                        PlanProjectInstall(root, YokeProjectContent(), request.overwrite()));
  ABSL_ASSIGN_OR_RETURN(api::FileChanges result, ShowAndCarry(context, plan, !request.plan()));
  AddSetupProblems(root, result);
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  if (config->CheckoutAt(root) == nullptr) {
    AddProblem({"not_onboarded", "The hooks stay silent until this clone is tied to a project.",
                "Run `yoke onboard`."},
               "", result);
  }
  return result;
}

absl::StatusOr<api::FileChanges> UninstallProject(Context& context,
                                                  const api::ChangeFilesRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const std::string root, ProjectRoot());
  ABSL_ASSIGN_OR_RETURN(const WritePlan plan, PlanProjectUninstall(root, YokeProjectContent()));
  return ShowAndCarry(context, plan, !request.plan());
}

absl::StatusOr<api::FileChanges> RepairProject(Context& context,
                                               const api::ChangeFilesRequest& request) {
  WritePlan plan;
  ABSL_ASSIGN_OR_RETURN(plan.root, ProjectRoot());
  for (const HookHarness* harness : AllHookHarnesses()) {
    const std::string own = JoinPath(plan.root, harness->project_file);
    const std::string users = harness->UserFile(CurrentEnvironment());
    PlanHookRepair(*harness, own, plan);
    if (CanonicalPath(users) != CanonicalPath(own)) PlanHookRepair(*harness, users, plan);
  }
  ABSL_ASSIGN_OR_RETURN(api::FileChanges result, ShowAndCarry(context, plan, !request.plan()));
  AddSetupProblems(plan.root, result);
  return result;
}

WritePlan PlanUserHooks(bool install) {
  const Environment environment = CurrentEnvironment();
  WritePlan plan;
  for (const HookHarness* harness : AllHookHarnesses()) {
    if (!install) {
      PlanHookRemoval(*harness, harness->UserFile(environment), plan);
    } else if (IsInUse(*harness, environment)) {
      PlanHookInstall(*harness, harness->UserFile(environment), HookLevel::kUser, plan);
    }
  }
  return plan;
}

void AddUserHookProblems(api::FileChanges& result) {
  const Environment environment = CurrentEnvironment();
  for (const HookHarness* harness : AllHookHarnesses()) {
    for (const SetupFinding& finding : CheckUserHooks(*harness, environment)) {
      AddProblem(finding, harness->id, result);
    }
  }
}

absl::StatusOr<api::FileChanges> InstallUserHooks(Context& context,
                                                  const api::ChangeFilesRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::FileChanges result,
                        ShowAndCarry(context, PlanUserHooks(true), !request.plan()));
  AddUserHookProblems(result);
  return result;
}

absl::StatusOr<api::FileChanges> UninstallUserHooks(Context& context,
                                                    const api::ChangeFilesRequest& request) {
  return ShowAndCarry(context, PlanUserHooks(false), !request.plan());
}

std::string Note(const api::SetupProblem& problem) {
  return absl::StrCat(problem.message(), "\n  ", problem.recovery_hint());
}

absl::Status CarryWithNotes(const WritePlan& plan, std::vector<std::string>& notes) {
  ABSL_ASSIGN_OR_RETURN(api::FileChanges result, Carry(plan, /*apply=*/true));
  for (const std::string& line : DescribePlan(plan)) notes.push_back("Done: " + line);
  AddUserHookProblems(result);
  for (const api::SetupProblem& problem : result.problems()) notes.push_back(Note(problem));
  return absl::OkStatus();
}

absl::Status OfferUserHooks(Context&, bool agreed, std::vector<std::string>& notes) {
  const WritePlan plan = PlanUserHooks(true);
  const std::string question = absl::StrCat(
      "With hooks, yield ps knows at once when a session in any folder waits or ends.\n  ",
      absl::StrJoin(DescribePlan(plan), "\n  "), "\nAdd them?");
  if (plan.writes.empty() || agreed || Confirm(question).value_or(false)) {
    return CarryWithNotes(plan, notes);
  }
  notes.emplace_back(
      "To see at once when a session in any folder waits or ends: yoke hook install");
  return absl::OkStatus();
}

absl::Status WithdrawUserHooks(Context&, std::vector<std::string>& notes) {
  return CarryWithNotes(PlanUserHooks(false), notes);
}

const Registered<LoginStep> kLogin({&OfferUserHooks, &WithdrawUserHooks});

absl::StatusOr<std::vector<std::string>> PlanOnboarding(Context&, const Onboarding& onboarding) {
  if (!onboarding.checkout) return std::vector<std::string>();
  ABSL_ASSIGN_OR_RETURN(const WritePlan plan,
                        PlanProjectInstall(onboarding.checkout->root, YokeProjectContent()));
  return DescribePlan(plan);
}

absl::Status ApplyOnboarding(Context&, Onboarding& onboarding) {
  ABSL_RETURN_IF_ERROR(LinkHookProgram());
  if (!onboarding.checkout) return absl::OkStatus();
  const std::string& root = onboarding.checkout->root;
  ABSL_ASSIGN_OR_RETURN(const WritePlan plan, PlanProjectInstall(root, YokeProjectContent()));
  ABSL_ASSIGN_OR_RETURN(api::FileChanges result, Carry(plan, /*apply=*/true));
  AddSetupProblems(root, result);
  for (const api::SetupProblem& problem : result.problems()) {
    onboarding.result.add_notes(Note(problem));
  }
  if (!plan.writes.empty()) {
    onboarding.result.add_notes(
        "Commit the new files, so that workers and teammates get the skills. In an agent, start "
        "with /yoke onboard.");
  }
  return absl::OkStatus();
}

const Registered<OnboardingStep> kOnboarding({50, &PlanOnboarding, &ApplyOnboarding});

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke project install", "Add or refresh guidance, skills, hooks and docs",
                        &InstallProject, &Render),
    CliCommand::Running("yoke project uninstall", "Remove what Yoke added to this repository",
                        &UninstallProject, &Render),
    CliCommand::Running("yoke project repair", "Rewrite hook files that an agent would reject",
                        &RepairProject, &Render),
    CliCommand::Running("yoke hook install", "Add hooks for your sessions in every folder",
                        &InstallUserHooks, &Render),
    CliCommand::Running("yoke hook uninstall", "Remove the hooks for every folder",
                        &UninstallUserHooks, &Render),
});

}  // namespace
}  // namespace yoke
