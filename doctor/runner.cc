#include "doctor/runner.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "doctor/project_checks.h"

namespace yoke::doctor {
namespace {

constexpr int kMaxThreads = 8;

struct Outcome {
  Findings findings;
  absl::Status could_not_run;
  std::vector<std::string> fixed;
  std::vector<absl::Status> failed_fixes;
  absl::Duration took;
};

void Examine(const Check& check, const Subject& subject, Outcome& outcome) {
  const absl::Time start = absl::Now();
  Findings& findings = outcome.findings = {};
  outcome.could_not_run = check.run(subject, findings);
  if (outcome.could_not_run.ok() && findings.found.empty() && findings.passed.empty() &&
      findings.skipped.empty()) {
    outcome.could_not_run = Refusal("check_incomplete", check.name + " gave no verdict.",
                                    "This is a fault in Yoke; please report it.");
  }
  outcome.took = absl::Now() - start;
}

void Fix(const Check& check, const Subject& subject, Outcome& outcome) {
  Examine(check, subject, outcome);
  std::set<std::string_view> tried;
  for (const Finding& finding : outcome.findings.found) {
    if (!finding.remedy || !tried.insert(finding.remedy->action).second) continue;
    if (absl::Status applied = finding.remedy->apply(); applied.ok()) {
      outcome.fixed.push_back(OneLine(finding.remedy->action));
    } else {
      outcome.failed_fixes.push_back(std::move(applied));
    }
  }
}

void AddProblem(const Finding& finding, const RunSettings& settings, Result& result) {
  Problem& problem = *result.add_problems();
  problem.set_code(RefusalCode(finding.refusal));
  problem.set_message(OneLine(finding.refusal.message()));
  problem.set_fails(finding.fails);
  problem.set_fixable(finding.remedy.has_value());
  const std::string again = absl::StrCat(settings.command, " --only ", ShellQuote(result.name()));
  std::string hint = RecoveryHint(finding.refusal);
  if (hint.empty() && finding.remedy) {
    hint = absl::StrCat("Run `", again, " --fix` to ", finding.remedy->action, ".");
  }
  if (hint.empty()) hint = absl::StrCat("Remove that cause, then run `", again, "`.");
  problem.set_recovery_hint(Printable(absl::StrJoin(absl::StrSplit(hint, '\n'), " ")));
}

void Judge(const Findings& findings, Result& result, Report& report) {
  if (!result.problems().empty()) {
    result.set_detail(absl::StrJoin(
        result.problems(), " ", [](std::string* out, const Problem& p) { *out += p.message(); }));
  } else {
    result.set_detail(OneLine(findings.passed.empty() ? findings.skipped : findings.passed));
  }
  if (std::ranges::any_of(result.problems(), &Problem::fails)) {
    result.set_verdict(kFail);
    report.set_failed(report.failed() + 1);
  } else if (!result.problems().empty()) {
    result.set_verdict(kWarn);
    report.set_warned(report.warned() + 1);
  } else if (findings.passed.empty()) {
    result.set_verdict(kNotApplicable);
    report.set_not_applicable(report.not_applicable() + 1);
  } else {
    result.set_verdict(kPass);
    report.set_passed(report.passed() + 1);
  }
}

bool CanRun(const Check& check, const Subject& subject) {
  return subject.host != nullptr || (check.traits & kNeedsHost) == 0;
}

absl::StatusOr<std::set<std::string>> ResolveNames(const Scope& scope, const Checks& all,
                                                   const Subject& subject) {
  std::vector<std::string_view> known;
  known.reserve(all.size());
  for (const Check& check : all) {
    if (CanRun(check, subject)) known.emplace_back(check.name);
  }
  std::set<std::string> names;
  for (const std::string& list : scope.only) {
    for (std::string_view typed : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
      typed = absl::StripAsciiWhitespace(typed);
      auto check = std::ranges::find(all, typed, &Check::name);
      if (check == all.end())
        check = std::ranges::find(all, absl::AsciiStrToLower(typed), &Check::name);
      if (check == all.end() || !CanRun(*check, subject)) {
        const std::string_view meant = ClosestWord(typed, known);
        return UsageError(
            absl::StrCat("There is no check \"", typed,
                         subject.host == nullptr ? "\" that runs without a store." : "\"."),
            meant.empty() ? "Choose from: " + absl::StrJoin(known, ", ")
                          : absl::StrCat("Did you mean: ", meant));
      }
      names.insert(check->name);
    }
  }
  if (names.empty() && !scope.only.empty()) {
    return UsageError("--only names no check.", "Choose from: " + absl::StrJoin(known, ", "));
  }
  return names;
}

}  // namespace

Subject SubjectAt(const std::string& directory, Host* host) {
  Subject subject{.environment = CurrentEnvironment(),
                  .checkout = FindCheckout(directory),
                  .now = absl::Now(),
                  .host = host};
  subject.session = CurrentAgentSession(subject.environment);
  return subject;
}

absl::StatusOr<Checks> SelectChecks(const Scope& scope, const Subject& subject) {
  Checks checks;
  for (const Checks& some : Registered<Checks>::All()) {
    checks.insert(checks.end(), some.begin(), some.end());
  }
  std::ranges::sort(checks, {}, &Check::order);
  const Checks own = ProjectChecks(subject);
  checks.insert(checks.end(), own.begin(), own.end());
  ABSL_ASSIGN_OR_RETURN(const std::set<std::string> named, ResolveNames(scope, checks, subject));

  const int sets = scope.sets == 0 && named.empty() && !scope.project_checks ? kQuick : scope.sets;
  std::erase_if(checks, [&](const Check& check) {
    if (named.contains(check.name)) return false;
    if (check.name.starts_with(kProjectCheckPrefix)) return !scope.project_checks;
    if (!CanRun(check, subject)) return true;
    const bool in_full = (check.traits & kSession) == 0 || !subject.session.id.empty();
    return (check.traits & sets) == 0 && !(scope.full && in_full);
  });
  if (scope.project_checks
          ? own.empty()
          : !own.empty() && named.empty() && (scope.full || (sets & kQuick) != 0)) {
    checks.push_back(ProjectChecksNote(own.size()));
  }
  return checks;
}

Report RunChecks(std::span<const Check> checks, const Subject& subject,
                 const RunSettings& settings) {
  std::vector<Outcome> outcomes(checks.size());
  for (size_t i = 0; settings.fix && i < checks.size(); ++i) {
    // A project's own checks have no remedies, and should not run twice.
    if (!checks[i].name.starts_with(kProjectCheckPrefix)) Fix(checks[i], subject, outcomes[i]);
  }
  {
    ThreadPool pool(kMaxThreads);
    for (size_t i = 0; i < checks.size(); ++i) {
      pool.Run([&, i] { Examine(checks[i], subject, outcomes[i]); });
    }
  }

  Report report;
  std::map<std::string, std::string_view> failures;  // The check that first gave each message.
  for (size_t i = 0; i < checks.size(); ++i) {
    Outcome& outcome = outcomes[i];
    Findings& findings = outcome.findings;
    for (const absl::Status& refusal : outcome.failed_fixes) findings.Fail(refusal);
    if (const auto cause = failures.find(std::string(outcome.could_not_run.message()));
        !outcome.could_not_run.ok() && cause != failures.end()) {
      findings.Warn(Refusal("check_blocked", absl::StrCat("Not run, as ", cause->second, " fails."),
                            absl::StrCat("Fix ", cause->second, " first.")));
    } else if (!outcome.could_not_run.ok()) {
      findings.Fail(outcome.could_not_run);
    }
    Result& result = *report.add_checks();
    result.set_name(OneLine(checks[i].name));
    result.set_summary(checks[i].summary);
    result.set_seconds(absl::ToInt64Microseconds(outcome.took) / 1e6);
    result.mutable_fixed()->Add(outcome.fixed.begin(), outcome.fixed.end());
    for (const Finding& finding : findings.found) {
      AddProblem(finding, settings, result);
      if (finding.fails) failures.emplace(finding.refusal.message(), checks[i].name);
    }
    Judge(findings, result, report);
  }
  report.set_ok(report.failed() == 0);
  return report;
}

}  // namespace yoke::doctor
