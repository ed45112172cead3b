#include "yoke/engine/snapshots/diff.h"

#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "relay/snapshot/line_diff.h"
#include "yoke/engine/snapshots/objects.h"
#include "yoke/engine/snapshots/records.h"

namespace yoke {
namespace {

constexpr size_t kMaxComparedFileBytes = size_t{8} << 20;
constexpr size_t kMaxPatchBytes = size_t{16} << 20;
constexpr size_t kMaxReadBytes = size_t{512} << 20;

}  // namespace

TreeChange ChangeInRow(const SqlRow& row) {
  return {row.Text(0),
          {static_cast<uint32_t>(row.Int(1)), ObjectId::FromBytes(row.Text(2))},
          {static_cast<uint32_t>(row.Int(3)), ObjectId::FromBytes(row.Text(4))}};
}

absl::StatusOr<std::string> ReadVersion(ObjectSource& objects, const FileVersion& version) {
  if (version.mode == 0) return std::string();
  if (version.mode == kGitlinkMode)
    return absl::StrCat("Subproject commit ", version.id.Hex(), "\n");
  return objects.ReadOne({version.id});
}

absl::StatusOr<api::TurnDiff> DiffSnapshot(Call& call, api::Snapshot snapshot) {
  if (snapshot.base_tree().empty()) {
    return Refusal(
        "turn_start_unknown", "The files as they were before this snapshot are not known.",
        absl::StrCat("To get them as they were after it: yield restore ", snapshot.id()));
  }
  ABSL_ASSIGN_OR_RETURN(
      const auto rows,
      call.archive().Query(absl::StrCat("SELECT ", kChangeColumns,
                                        " FROM snapshot_changes WHERE snapshot_id = ? "
                                        "ORDER BY indirect, path"),
                           {snapshot.id()}));
  StoredObjects objects(call, call.caller().account_id);
  api::TurnDiff diff;
  size_t patch_bytes = 0, read_bytes = 0;
  for (const SqlRow& row : rows) {
    const TreeChange change = ChangeInRow(row);
    api::FileDiff& file = *diff.add_files();
    file.set_path(change.path);
    file.set_change(ChangeName(change));
    file.set_indirect(row.Bool(5));
    file.set_too_large(true);
    if (patch_bytes > kMaxPatchBytes || read_bytes > kMaxReadBytes) continue;
    ABSL_ASSIGN_OR_RETURN(const std::string before, ReadVersion(objects, change.before));
    ABSL_ASSIGN_OR_RETURN(const std::string after, ReadVersion(objects, change.after));
    read_bytes += before.size() + after.size();
    if (before.size() + after.size() > kMaxComparedFileBytes && !IsBinary(before) &&
        !IsBinary(after)) {
      continue;
    }
    FilePatch patch = FormatPatch(change, before, after);
    patch_bytes += patch.text.size();
    file.set_too_large(false);
    file.set_binary(patch.binary);
    file.set_added_lines(static_cast<int64_t>(patch.added_lines));
    file.set_removed_lines(static_cast<int64_t>(patch.removed_lines));
    file.set_patch(std::move(patch.text));
  }
  diff.set_more_files(snapshot.changed_files() - diff.files_size());
  *diff.mutable_snapshot() = std::move(snapshot);
  return diff;
}

}  // namespace yoke
