#include "yoke/engine/snapshots/erasure.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "yoke/engine/snapshots/forget_rules.h"
#include "yoke/engine/snapshots/objects.h"
#include "yoke/engine/snapshots/records.h"
#include "yoke/engine/snapshots/retention.h"

namespace yoke {
namespace {

class TreeCutter {
 public:
  explicit TreeCutter(StoredObjects objects) : objects_(std::move(objects)) {}

  // Stores and returns `tree` without `path`.
  absl::StatusOr<ObjectId> Without(const ObjectId& tree, std::string_view path) {
    const std::pair key(tree, std::string(path));
    if (const auto done = done_.find(key); done != done_.end()) return done->second;
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(path, absl::MaxSplits('/', 1));
    ABSL_ASSIGN_OR_RETURN(const std::string old_content, objects_.ReadOne({tree, true}));
    ABSL_ASSIGN_OR_RETURN(auto entries, ParseTree(old_content, tree.size()));
    std::string content;
    for (TreeEntry& entry : entries) {
      if (entry.name == parts.first && parts.second.empty()) continue;
      if (entry.name == parts.first && entry.mode == kTreeMode) {
        ABSL_ASSIGN_OR_RETURN(entry.id, Without(entry.id, parts.second));
        if (entry.id == HashObject(true, "", tree.size())) continue;
      }
      AppendTreeEntry(entry, content);
    }
    const ObjectId id = HashObject(true, content, tree.size());
    if (id != tree) {
      api::ObjectParts stored;
      api::ObjectPart& part = *stored.add_parts();
      part.set_id(id.bytes());
      part.set_is_tree(true);
      part.set_parts(1);
      part.set_data(CompressObject(content));
      ABSL_RETURN_IF_ERROR(objects_.Put(stored));
    }
    return done_[key] = id;
  }

 private:
  StoredObjects objects_;
  absl::flat_hash_map<std::pair<ObjectId, std::string>, ObjectId> done_;
};

// Returns whether the snapshot held anything of `folder`.
absl::StatusOr<bool> CutOut(Call& call, const std::string& folder, TreeCutter& cutter,
                            api::Snapshot& snapshot) {
  ABSL_ASSIGN_OR_RETURN(
      const int64_t changes,
      call.archive().Change(
          "DELETE FROM snapshot_changes WHERE snapshot_id = ? AND path > ? AND path < ?",
          {snapshot.id(), Blob{folder + "/"}, Blob{folder + "0"}}));
  snapshot.set_changed_files(snapshot.changed_files() - changes);
  auto& left_out = *snapshot.mutable_left_out();
  const auto named = std::remove_if(left_out.begin(), left_out.end(), [&](const auto& file) {
    return IsWithin(file.path(), folder);
  });
  bool held = changes > 0 || named != left_out.end();
  snapshot.set_left_out_count(snapshot.left_out_count() - (left_out.end() - named));
  left_out.erase(named, left_out.end());
  for (std::string* tree :
       {snapshot.mutable_tree(), snapshot.mutable_files_tree(), snapshot.mutable_base_tree()}) {
    if (snapshot.expired() || tree->empty()) continue;
    ABSL_ASSIGN_OR_RETURN(const ObjectId cut, cutter.Without(ObjectId::FromHex(*tree), folder));
    held |= std::exchange(*tree, cut.Hex()) != cut.Hex();
  }
  if (held) snapshot.clear_history_tree();  // Commits cannot be cut.
  return held;
}

}  // namespace

absl::Status EraseSnapshots(Call& call, std::string_view machine_id, std::string_view session_id,
                            int first_turn, int last_turn) {
  const SqlValue range[] = {call.caller().account_id, machine_id, session_id, first_turn,
                            last_turn};
  const std::string doomed =
      "FROM snapshots WHERE account_id = ? AND machine_id = ? AND session_id = ? AND "
      "turn BETWEEN ? AND ?";
  Transaction& db = call.archive();
  ABSL_RETURN_IF_ERROR(db.Exec(
      "DELETE FROM snapshot_changes WHERE snapshot_id IN (SELECT id " + doomed + ")", range));
  ABSL_RETURN_IF_ERROR(db.Exec("DELETE " + doomed, range));
  ABSL_RETURN_IF_ERROR(db.Exec(
      "INSERT INTO snapshot_erasures VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING", range));
  // Forgetting a folder erases many sessions; the objects are gone through once for all of them.
  call.AtEnd([](Call& call) -> absl::Status {
    const std::string& account = call.caller().account_id;
    ABSL_ASSIGN_OR_RETURN(
        const int64_t fresh,
        call.archive().Change(
            "UPDATE snapshot_erasures SET swept = 1 WHERE account_id = ? AND swept = 0",
            {account}));
    if (fresh == 0) return absl::OkStatus();
    call.ScrubAfterCommit();
    return RemoveUnusedObjects(call, account);
  });
  return absl::OkStatus();
}

absl::Status ApplyForgetRules(Call& call, const std::string& account_id) {
  ABSL_ASSIGN_OR_RETURN(const ForgetRules rules, ForgetRules::Load(call, account_id));
  if (rules.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(auto snapshots, SelectSnapshots(call, "account_id = ?", {account_id}));
  TreeCutter cutter(StoredObjects(call, account_id));
  bool changed = false;
  for (api::Snapshot& snapshot : snapshots) {
    if (rules.Covers(snapshot)) {
      Transaction& db = call.archive();
      ABSL_RETURN_IF_ERROR(
          db.Exec("DELETE FROM snapshot_changes WHERE snapshot_id = ?", {snapshot.id()}));
      ABSL_RETURN_IF_ERROR(db.Exec("DELETE FROM snapshots WHERE id = ?", {snapshot.id()}));
      changed = true;
      continue;
    }
    for (const std::string& folder : rules.FoldersInside(snapshot)) {
      ABSL_ASSIGN_OR_RETURN(const bool held, CutOut(call, folder, cutter, snapshot));
      if (held) ABSL_RETURN_IF_ERROR(SaveSnapshot(call, account_id, snapshot));
      changed |= held;
    }
  }
  if (changed) call.ScrubAfterCommit();
  // Also what was sent ahead for a turn that has no snapshot yet.
  return RemoveUnusedObjects(call, account_id);
}

}  // namespace yoke
