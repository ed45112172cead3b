#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "yoke/cli/command.h"
#include "yoke/cli/extensions.h"
#include "yoke/cli/setup/checkout.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

absl::Status Plan(Context& context, const std::vector<OnboardingStep>& steps,
                  Onboarding& onboarding) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  api::OnboardResult& result = onboarding.result;
  if (!Exists(config->path)) result.add_plan("create " + config->path);
  if (onboarding.checkout && config->CheckoutAt(onboarding.checkout->root) == nullptr) {
    result.add_plan(absl::StrCat("register ", onboarding.checkout->main_root, " on the connection ",
                                 config->active));
  }
  for (const OnboardingStep& step : steps) {
    if (step.plan == nullptr) continue;
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> lines, step.plan(context, onboarding));
    result.mutable_plan()->Add(lines.begin(), lines.end());
  }
  Terminal& out = context.out();
  out.Line(result.plan().empty() ? "Nothing to write." : "Write plan", Style::kBold);
  for (const std::string& line : result.plan()) out.Line("  " + line);
  out.Flush();
  return absl::OkStatus();
}

absl::StatusOr<api::OnboardResult> Onboard(Context& context, const api::OnboardRequest& request) {
  std::vector<OnboardingStep> steps = Registered<OnboardingStep>::All();
  std::ranges::sort(steps, {}, &OnboardingStep::order);
  Onboarding onboarding{.checkout = FindCheckout(CurrentDirectory())};
  api::OnboardResult& result = onboarding.result;
  ABSL_RETURN_IF_ERROR(Plan(context, steps, onboarding));
  if (request.plan()) return result;
  if (!request.yes() && !result.plan().empty() && !Confirm("Write this?").value_or(false)) {
    return Refusal("confirmation_required", "Nothing was written.",
                   "To write it, run: yoke onboard --yes");
  }

  ABSL_ASSIGN_OR_RETURN(const Config config, SetUpMachine());
  context.Reload();
  result.set_machine_id(config.machine_id);
  result.set_config(config.path);
  result.set_connection(config.active);
  if (onboarding.checkout) {
    result.set_checkout(onboarding.checkout->main_root);
    ABSL_ASSIGN_OR_RETURN(*result.mutable_project(),
                          ConnectCheckout(context, *onboarding.checkout, request.prefix()));
  }
  for (const OnboardingStep& step : steps) {
    if (step.apply != nullptr) ABSL_RETURN_IF_ERROR(step.apply(context, onboarding));
  }
  ABSL_RETURN_IF_ERROR(StartRelay().status());
  result.set_applied(true);
  return result;
}

void RenderOnboarding(const api::OnboardResult& result, Terminal& out) {
  if (!result.applied()) return;
  out.Line();
  for (const std::string& note : result.notes()) out.Line(note);
  if (!result.has_project()) {
    out.Line("This computer is ready. To add a project, run yoke onboard in its git repository.",
             Style::kGood);
    return;
  }
  out.Line(absl::StrCat(result.project().name(), " is ready, as project ",
                        result.project().prefix(), "."),
           Style::kGood);
  out.Line("Next: yoke launch preview, then yoke launch create --wait \"your task\"");
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke onboard", "Set up this computer and this repository", &Onboard,
                        &RenderOnboarding),
    CliCommand::Calling<api::Empty, api::ProjectList>("yoke projects list", "List your projects",
                                                      "projects.list"),
    CliCommand::Calling<api::GetProjectRequest, api::Project>("yoke projects get", "Show a project",
                                                              "projects.get"),
});

}  // namespace
}  // namespace yoke
