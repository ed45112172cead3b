#include "relay/hooks/write_plan.h"

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/refusal.h"

namespace yoke {

std::string_view WriteActionName(WriteAction action) {
  static constexpr std::string_view kNames[] = {"create", "update", "link", "remove"};
  return kNames[static_cast<int>(action)];
}

void WritePlan::Change(std::string path, std::optional<std::string> before,
                       std::optional<std::string> after, std::string purpose) {
  if (before == after) return;
  const WriteAction action = !after   ? WriteAction::kRemove
                             : before ? WriteAction::kUpdate
                                      : WriteAction::kCreate;
  writes.push_back({action, std::move(path), std::move(after).value_or(""), std::move(before),
                    std::move(purpose)});
}

void WritePlan::LeaveAlone(const absl::Status& refusal) {
  left_alone.push_back(
      {RefusalCode(refusal), std::string(refusal.message()), RecoveryHint(refusal)});
}

absl::StatusOr<std::optional<std::string>> ReadIfPresent(const std::string& path) {
  absl::StatusOr<std::string> text = ReadFile(path);
  if (absl::IsNotFound(text.status())) return std::nullopt;
  return text;
}

std::optional<std::string> LinkTarget(const std::string& path) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::read_symlink(path, error);
  return error ? std::nullopt : std::optional(target.string());
}

absl::Status ApplyWritePlan(const WritePlan& plan) {
  for (const PlannedWrite& write : plan.writes) {
    if (!write.before && write.action != WriteAction::kCreate) continue;  // A link.
    ABSL_ASSIGN_OR_RETURN(const std::optional<std::string> now, ReadIfPresent(write.path));
    if (now == write.before) continue;
    return Refusal(
        "file_changed",
        absl::StrCat(write.path, " changed after the plan was made; nothing was written."),
        "Run the command again.");
  }
  for (const PlannedWrite& write : plan.writes) {
    std::string folder(Dirname(write.path));
    std::error_code error;
    if (write.action == WriteAction::kRemove) {
      ABSL_RETURN_IF_ERROR(RemoveTree(write.path));
      while (!plan.root.empty() && folder != plan.root && IsWithin(folder, plan.root) &&
             !LinkTarget(folder) && std::filesystem::remove(folder, error)) {
        folder = std::string(Dirname(folder));
      }
      continue;
    }
    ABSL_RETURN_IF_ERROR(MakeDirectories(folder, 0755));
    if (write.action == WriteAction::kLink) {
      std::filesystem::create_directory_symlink(write.content, write.path, error);
      if (error) return SystemError(error.value(), "link", write.path);
    } else {
      ABSL_RETURN_IF_ERROR(WriteFileAtomically(write.path, write.content, write.mode));
    }
  }
  return absl::OkStatus();
}

}  // namespace yoke
