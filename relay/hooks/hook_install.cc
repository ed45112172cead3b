#include "relay/hooks/hook_install.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

namespace yoke {
namespace {

struct HookFile {
  std::optional<std::string> text;
  Json json = Json::object();
};

std::optional<HookFile> Load(const std::string& path, WritePlan& plan) {
  HookFile file;
  const absl::Status status = [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(file.text, ReadIfPresent(path));
    if (file.text && !absl::StripAsciiWhitespace(StripByteOrderMark(*file.text)).empty()) {
      ABSL_ASSIGN_OR_RETURN(file.json, ParseJson(*file.text, path));
    }
    return absl::OkStatus();
  }();
  if (status.ok()) return file;
  plan.LeaveAlone(status);
  return std::nullopt;
}

// The text of `json` in the manner of the file, less a byte-order mark that the agent cannot read.
std::string Render(const HookFormat& format, const Json& json, const HookFile& file) {
  if (file.json.empty()) return DumpJson(json, 2) + "\n";
  const bool minds = format.damage(HookFaultKind::kByteOrderMark, "") != HookDamage::kNone;
  return DumpJsonLike(json, minds ? StripByteOrderMark(*file.text) : *file.text);
}

}  // namespace

void PlanHookInstall(const HookHarness& harness, const std::string& path, HookLevel level,
                     WritePlan& plan) {
  const std::optional<HookFile> file = Load(path, plan);
  if (!file) return;
  Json json = file->json;
  if (const absl::Status added = AddYokeHooks(harness.format, level, path, json); !added.ok()) {
    return plan.LeaveAlone(added);
  }
  if (json == file->json) return;
  plan.Change(path, file->text, Render(harness.format, json, *file),
              absl::StrCat("hooks for ", harness.manifest().name));
}

void PlanHookRemoval(const HookHarness& harness, const std::string& path, WritePlan& plan) {
  const std::optional<HookFile> file = Load(path, plan);
  if (!file) return;
  Json json = file->json;
  RemoveYokeHooks(harness.format, json);
  if (json == file->json) return;
  std::optional<std::string> after;
  if (!json.empty() || LinkTarget(path)) after = Render(harness.format, json, *file);
  plan.Change(path, file->text, after, absl::StrCat("Yoke's hooks for ", harness.manifest().name));
}

void PlanHookRepair(const HookHarness& harness, const std::string& path, WritePlan& plan) {
  const std::optional<HookFile> file = Load(path, plan);
  if (!file || !file->text || JudgeHookFile(harness.format, file->json, *file->text).empty())
    return;
  Json json = file->json;
  RepairHookFile(harness.format, json);
  const std::string after = Render(harness.format, json, *file);
  if (json == file->json && StripByteOrderMark(*file->text).size() == file->text->size()) return;
  if (after == *file->text) return;

  std::string backup = path + ".before-repair";
  for (int n = 2; Exists(backup) || LinkTarget(backup); ++n) {
    backup = absl::StrCat(path, ".before-repair-", n);
  }
  plan.Change(backup, std::nullopt, file->text, "a copy of the file as it is");
  plan.writes.back().mode = 0600;  // Settings can hold keys.
  plan.Change(path, file->text, after,
              absl::StrCat("every hook in the form that ", harness.manifest().name, " reads"));
}

}  // namespace yoke
