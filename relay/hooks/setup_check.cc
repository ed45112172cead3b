#include "relay/hooks/setup_check.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/json.h"
#include "base/refusal.h"
#include "relay/hooks/project_install.h"

namespace yoke {
namespace {

std::string_view Describe(HookFaultKind kind, bool nested) {
  switch (kind) {
    case HookFaultKind::kByteOrderMark:
      return "a byte-order mark";
    case HookFaultKind::kUnknownTopLevelKey:
      return "an unknown key";
    case HookFaultKind::kMissingVersion:
      return "no number";
    case HookFaultKind::kUnknownEvent:
      return "an unknown event";
    case HookFaultKind::kWrongForm:
      return nested ? "a flat entry" : "a nested entry";
    case HookFaultKind::kMalformed:
      break;
  }
  return "a malformed value";
}

}  // namespace

std::vector<SetupFinding> CheckHookFile(const HookHarness& harness, const std::string& path) {
  const std::string_view agent = harness.manifest().name;
  const absl::StatusOr<Json> file = ReadJsonFile(path);
  if (absl::IsNotFound(file.status())) return {};
  if (!file.ok()) {
    return {{"hook_file_dropped",
             absl::StrCat(agent, " cannot load ", path, ". ", file.status().message()),
             RecoveryHint(file.status())}};
  }
  const std::vector<HookFault> faults =
      JudgeHookFile(harness.format, *file, ReadFile(path).value_or(""));
  if (faults.empty()) return {};
  const bool dropped = std::ranges::count(faults, HookDamage::kFileDropped, &HookFault::damage) > 0;
  const std::string causes = absl::StrJoin(faults, ", ", [&](std::string* out, const auto& fault) {
    absl::StrAppend(out, Describe(fault.kind, harness.format.nested), " at ", fault.where);
  });
  Json repaired = *file;
  RepairHookFile(harness.format, repaired);
  const bool repairable = JudgeHookFile(harness.format, repaired, "").empty();
  return {{dropped ? "hook_file_dropped" : "hook_entry_skipped",
           absl::StrCat(agent, dropped ? " ignores all of " : " ignores part of ", path, ": ",
                        causes, "."),
           repairable ? "Run `yoke project repair`." : "Correct or remove what is named."}};
}

std::vector<SetupFinding> CheckAgentSetup(const HookHarness& harness, const HookSite& site) {
  const std::string_view agent = harness.manifest().name;
  const std::string path = JoinPath(site.root, harness.project_file);
  std::vector<SetupFinding> findings = CheckHookFile(harness, path);
  const auto append = [&](const std::vector<SetupFinding>& more) {
    findings.insert(findings.end(), more.begin(), more.end());
  };
  const std::vector<HookHandler> present =
      YokeHookHandlers(harness.format, ReadJsonFile(path).value_or(Json()));
  std::vector<std::string_view> missing;
  for (const HookSubscription& subscription : harness.format.subscriptions) {
    if (std::ranges::count(present, subscription.event, &HookHandler::event) == 0) {
      missing.push_back(subscription.event);
    }
  }
  if (findings.empty() && !missing.empty()) {
    findings.push_back(
        {"hooks_missing",
         absl::StrCat(path, " has no Yoke hook for ", absl::StrJoin(missing, ", "), "."),
         "Run `yoke project install`."});
  }
  append(CheckHookFile(harness, harness.UserFile(site.environment)));

  const std::string skills =
      JoinPath(site.root, harness.skills_folder.empty()
                              ? std::string(kSkillsFolder)
                              : JoinPath(harness.skills_folder, Basename(kSkillsFolder)));
  if (!Exists(JoinPath(skills, "SKILL.md"))) {
    findings.push_back({"skills_missing", absl::StrCat(agent, " finds no skill in ", skills, "."),
                        "Run `yoke project install`."});
  }
  if (harness.inspect != nullptr) append(harness.inspect(harness, site));
  return findings;
}

std::vector<SetupFinding> CheckUserHooks(const HookHarness& harness,
                                         const Environment& environment) {
  std::vector<SetupFinding> findings = CheckHookFile(harness, harness.UserFile(environment));
  if (harness.inspect == nullptr) return findings;
  for (SetupFinding& finding : harness.inspect(harness, {"/", environment})) {
    if (finding.code.starts_with("hooks_")) findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace yoke
