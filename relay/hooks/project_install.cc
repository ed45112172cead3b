#include "relay/hooks/project_install.h"

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/json.h"
#include "base/refusal.h"
#include "base/sha256.h"
#include "base/text.h"
#include "relay/hooks/harness_api.h"
#include "relay/hooks/hook_install.h"
#include "relay/hooks/managed_block.h"

namespace yoke {
namespace {

constexpr std::string_view kGuidanceFile = "AGENTS.md";

// Blind to what git and editors change unasked: line ends, a byte-order mark, spaces at the ends.
std::string Digest(std::string_view text) {
  std::string plain;
  for (const std::string_view line :
       absl::StrSplit(absl::StripAsciiWhitespace(StripByteOrderMark(text)), '\n')) {
    absl::StrAppend(&plain, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return Sha256Hex(plain).substr(0, 16);
}

class Planner {
 public:
  Planner(const std::string& root, bool installing, bool overwrite)
      : root_(CanonicalPath(root)), installing_(installing), overwrite_(overwrite) {
    plan_.root = root_;
  }

  absl::StatusOr<WritePlan> Plan(const ProjectContent& content) && {
    const std::string record_path = JoinPath(root_, kInstallRecord);
    ABSL_RETURN_IF_ERROR(CheckInside(record_path));
    ABSL_ASSIGN_OR_RETURN(const std::optional<std::string> record_text, ReadIfPresent(record_path));
    if (record_text && !overwrite_) {
      ABSL_ASSIGN_OR_RETURN(const Json record, ParseJson(*record_text, record_path));
      if (Member(record, "files").is_object()) recorded_ = record["files"];
    }

    Attempt(PlanGuidance(content.guidance));
    for (const HookHarness* harness : AllHookHarnesses()) {
      const std::string path = JoinPath(root_, harness->project_file);
      if (installing_) {
        PlanHookInstall(*harness, path, HookLevel::kProject, plan_);
      } else {
        PlanHookRemoval(*harness, path, plan_);
      }
      if (!harness->skills_folder.empty()) Attempt(PlanSkillsLink(*harness));
    }
    for (const auto& [name, text] : content.files) Attempt(PlanFile(name, &text));
    for (const auto& [name, digest] : recorded_.items()) {
      // The record comes with the repository, so it is believed only about our own folders.
      const bool ours = name.starts_with(".yoke/") || IsWithin(name, kSkillsFolder);
      if (ours && !absl::StrContains(name, "..") && !content.files.contains(name)) {
        Attempt(PlanFile(name, nullptr));
      }
    }

    std::optional<std::string> record;
    if (installing_) record = DumpJson({{"files", written_}}, 2) + "\n";
    if (!record || !record_text || Digest(*record) != Digest(*record_text)) {
      plan_.Change(record_path, record_text, record, "digests that tell local edits from ours");
    }
    return std::move(plan_);
  }

 private:
  void Attempt(const absl::Status& status) {
    if (!status.ok()) plan_.LeaveAlone(status);
  }

  absl::Status CheckInside(const std::string& path) const {
    const bool dangling = LinkTarget(path) && !Exists(path);
    if (!dangling && IsWithin(CanonicalPath(path), root_)) return absl::OkStatus();
    return Refusal("install_path_outside_project",
                   absl::StrCat(path, " leads out of the project through a link."),
                   "Remove the link, then run this again.");
  }

  // Whether what is there now may be replaced or removed. `ours` is the current version, if any.
  absl::Status CheckUnedited(const std::string& name, std::string_view now,
                             const std::string* ours) {
    const std::string digest = Digest(now);
    if (overwrite_ || StringMember(recorded_, name) == digest ||
        (ours && Digest(*ours) == digest)) {
      return absl::OkStatus();
    }
    if (recorded_.contains(name)) written_[name] = recorded_[name];
    return Refusal("local_edits_kept",
                   absl::StrCat(name == kGuidanceFile ? "Yoke's block in " : "", name,
                                " has local edits, which were kept."),
                   installing_ && ours ? "To discard them, run `yoke project install --overwrite`."
                                       : "Delete it yourself if you no longer need it.");
  }

  absl::Status PlanGuidance(const std::string& guidance) {
    const std::string name(kGuidanceFile);
    const std::string path = JoinPath(root_, name);
    ABSL_ASSIGN_OR_RETURN(const std::optional<std::string> before, ReadIfPresent(path));
    const std::string text = before.value_or("");
    if (absl::StrContains(text, '\0')) {
      return Refusal("text_not_utf8", absl::StrCat(path, " is not UTF-8 text."),
                     "Save it as UTF-8, then run this again.");
    }
    ABSL_ASSIGN_OR_RETURN(const std::optional<ManagedBlock> block, FindManagedBlock(text, path));
    if (block) ABSL_RETURN_IF_ERROR(CheckUnedited(name, block->body, &guidance));
    written_[name] = Digest(guidance);
    if (installing_ && (!block || Digest(block->body) != Digest(guidance))) {
      plan_.Change(path, before, WithManagedBlock(text, block, guidance),
                   "a short block of rules for agents");
    } else if (!installing_ && block) {
      std::optional<std::string> after = WithoutManagedBlock(text, *block);
      if (after->empty() && !LinkTarget(path)) after.reset();
      plan_.Change(path, before, after, "Yoke's block");
    }
    return absl::OkStatus();
  }

  // `ours` is null for a file that only an earlier version had.
  absl::Status PlanFile(const std::string& name, const std::string* ours) {
    const std::string path = JoinPath(root_, name);
    ABSL_RETURN_IF_ERROR(CheckInside(path));
    ABSL_ASSIGN_OR_RETURN(const std::optional<std::string> before, ReadIfPresent(path));
    if (before) ABSL_RETURN_IF_ERROR(CheckUnedited(name, *before, ours));
    if (!installing_ || ours == nullptr) {
      plan_.Change(path, before, std::nullopt, "");
      return absl::OkStatus();
    }
    written_[name] = Digest(*ours);
    if (!before || Digest(*before) != Digest(*ours)) plan_.Change(path, before, *ours, "");
    return absl::OkStatus();
  }

  absl::Status PlanSkillsLink(const HookHarness& harness) {
    const std::string folder = JoinPath(root_, harness.skills_folder);
    const std::string path = JoinPath(folder, Basename(kSkillsFolder));
    const std::string skills = CanonicalPath(JoinPath(root_, kSkillsFolder));
    const std::string target =
        std::filesystem::path(skills).lexically_relative(CanonicalPath(folder));
    const std::string purpose = absl::StrCat("the skills, for ", harness.manifest().name);
    const std::optional<std::string> link = LinkTarget(path);
    if (!installing_) {
      if (link == target) plan_.writes.push_back({WriteAction::kRemove, path, "", {}, purpose});
      return absl::OkStatus();
    }
    // The whole folder may be a link to the shared one already, though that is yet to be made.
    const std::string shared(Dirname(skills));
    if (link == target || CanonicalPath(path) == skills ||
        CanonicalPath(JoinPath(Dirname(folder), LinkTarget(folder).value_or("."))) == shared) {
      return absl::OkStatus();
    }
    ABSL_RETURN_IF_ERROR(CheckInside(folder));
    if (link || Exists(path)) {
      return Refusal("skill_discovery_entry_conflict",
                     absl::StrCat(path, " is not a link to ", kSkillsFolder, ", so ",
                                  harness.manifest().name, " will not find Yoke's skills."),
                     "Move it away, then run `yoke project install`.");
    }
    plan_.writes.push_back({WriteAction::kLink, path, target, {}, purpose});
    return absl::OkStatus();
  }

  const std::string root_;
  const bool installing_;
  const bool overwrite_;
  Json recorded_ = Json::object();
  Json written_ = Json::object();
  WritePlan plan_;
};

}  // namespace

absl::StatusOr<WritePlan> PlanProjectInstall(const std::string& root, const ProjectContent& content,
                                             bool overwrite) {
  return Planner(root, /*installing=*/true, overwrite).Plan(content);
}

absl::StatusOr<WritePlan> PlanProjectUninstall(const std::string& root,
                                               const ProjectContent& content) {
  return Planner(root, /*installing=*/false, /*overwrite=*/false).Plan(content);
}

}  // namespace yoke
