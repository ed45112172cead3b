#include "yoke/engine/snapshots/records.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/timestamp.h"
#include "yoke/engine/snapshots/attribution.h"
#include "yoke/engine/snapshots/forget_rules.h"
#include "yoke/engine/snapshots/objects.h"

namespace yoke {
namespace {

constexpr size_t kMaxRecordedChanges = 20'000;
constexpr size_t kChangesPerInsert = 64;

absl::Status NoSuchSnapshot(std::string_view id) {
  return Refusal("snapshot_not_found", absl::StrCat("You have no snapshot ", id, "."),
                 "List a file's snapshots with: yield files PATH", absl::StatusCode::kNotFound);
}

absl::Status Validate(const api::Snapshot& snapshot) {
  const size_t size = ObjectId::FromHex(snapshot.tree()).size();
  const auto fits = [&](const std::string& hex) { return ObjectId::FromHex(hex).size() == size; };
  if (size == 0 || !fits(snapshot.files_tree())) return InvalidSnapshot("it has no tree");
  for (const std::string* id :
       {&snapshot.base_tree(), &snapshot.history_tree(), &snapshot.head()}) {
    if (!id->empty() && !fits(*id)) return InvalidSnapshot("it has a malformed id");
  }
  if (snapshot.turn() < 0 || (snapshot.turn() > 0 && snapshot.session_id().empty())) {
    return InvalidSnapshot("its turn belongs to no session");
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> WasForgotten(Call& call, const api::Snapshot& snapshot) {
  const Caller& caller = call.caller();
  ABSL_ASSIGN_OR_RETURN(
      const int64_t erasures,
      call.archive().QueryInt(
          "SELECT COUNT(*) FROM snapshot_erasures WHERE account_id = ?1 AND machine_id = ?2 AND "
          "session_id = ?3 AND first_turn <= ?4 AND last_turn >= ?4",
          {caller.account_id, caller.machine_id, SessionFileId(snapshot.session_id()),
           snapshot.turn()}));
  ABSL_ASSIGN_OR_RETURN(const ForgetRules rules, ForgetRules::Load(call, caller.account_id));
  return erasures > 0 || rules.Covers(snapshot);
}

absl::Status RecordChanges(Call& call, api::Snapshot& snapshot,
                           const api::RecordSnapshotRequest& request) {
  const std::string& account = call.caller().account_id;
  ABSL_RETURN_IF_ERROR(
      call.archive().Exec("DELETE FROM snapshot_changes WHERE snapshot_id = ?", {snapshot.id()}));
  if (snapshot.base_tree().empty()) return absl::OkStatus();
  StoredObjects objects(call, account);
  ABSL_ASSIGN_OR_RETURN(std::vector<TreeChange> changes,
                        CompareTrees(objects, ObjectId::FromHex(snapshot.base_tree()),
                                     ObjectId::FromHex(snapshot.tree())));
  // A file that has only been left out was not deleted.
  absl::flat_hash_set<std::string_view> left_out;
  for (const api::LeftOutFile& file : snapshot.left_out()) left_out.insert(file.path());
  std::erase_if(changes, [&](const TreeChange& change) {
    for (size_t end = 0; change.after.mode == 0 && end != std::string::npos;) {
      end = change.path.find('/', end + 1);
      if (left_out.contains(std::string_view(change.path).substr(0, end))) return true;
    }
    return false;
  });
  snapshot.set_changed_files(static_cast<int64_t>(changes.size()));
  TurnAuthorship authorship;
  for (const std::string& path : request.written()) authorship.AddWrite(path);
  for (const std::string& command : request.commands())
    authorship.AddCommand(command, snapshot.root());
  const auto own = [&](const TreeChange& change) { return authorship.Wrote(change.path); };
  const size_t own_count =
      std::stable_partition(changes.begin(), changes.end(), own) - changes.begin();
  changes.resize(std::min(changes.size(), kMaxRecordedChanges));
  for (size_t next = 0; next < changes.size();) {
    const size_t end = next + (changes.size() - next >= kChangesPerInsert ? kChangesPerInsert : 1);
    std::string sql = "INSERT INTO snapshot_changes VALUES ";
    std::vector<SqlValue> args;
    for (; next < end; ++next) {
      const auto& [path, before, after] = changes[next];
      sql += args.empty() ? "(?,?,?,?,?,?,?,?)" : ",(?,?,?,?,?,?,?,?)";
      args.insert(args.end(), {snapshot.id(), Blob{path}, account, next >= own_count, before.mode,
                               Blob{before.id.bytes()}, after.mode, Blob{after.id.bytes()}});
    }
    ABSL_RETURN_IF_ERROR(call.archive().Exec(sql + " ON CONFLICT DO NOTHING", args));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<api::Snapshot>> SelectSnapshots(Call& call, std::string_view rest,
                                                           SqlArgs args) {
  std::vector<api::Snapshot> snapshots;
  ABSL_RETURN_IF_ERROR(
      call.archive().ForEach(absl::StrCat("SELECT detail, expired FROM snapshots WHERE ", rest),
                             args, [&](const SqlRow& row) {
                               if (!snapshots.emplace_back().ParseFromString(row.Text(0))) {
                                 return DamagedSnapshot("its record is unreadable");
                               }
                               snapshots.back().set_expired(row.Bool(1));
                               return absl::OkStatus();
                             }));
  return snapshots;
}

std::array<ObjectId, 4> SnapshotTrees(const api::Snapshot& snapshot) {
  return {ObjectId::FromHex(snapshot.tree()), ObjectId::FromHex(snapshot.files_tree()),
          ObjectId::FromHex(snapshot.base_tree()), ObjectId::FromHex(snapshot.history_tree())};
}

absl::StatusOr<ReadableSnapshot> FindReadableSnapshot(Call& call, std::string_view id) {
  ABSL_ASSIGN_OR_RETURN(
      const auto owner,
      call.archive().QueryRow("SELECT account_id FROM snapshots WHERE id = ?", {id}));
  if (!owner) return NoSuchSnapshot(id);
  const bool own = owner->Text(0) == call.caller().account_id;
  bool readable = own;
  for (const SnapshotSharing& sharing : Registered<SnapshotSharing>::All()) {
    if (readable) break;
    ABSL_ASSIGN_OR_RETURN(readable, sharing.caller_may_read(call, id));
  }
  if (!readable) return NoSuchSnapshot(id);
  ABSL_ASSIGN_OR_RETURN(auto found, SelectSnapshots(call, "id = ?", {id}));
  if (!own) found.at(0).clear_base_tree();
  return ReadableSnapshot{std::move(found.at(0)), owner->Text(0)};
}

absl::Status SaveSnapshot(Call& call, std::string_view account_id, const api::Snapshot& snapshot) {
  return call.archive().Exec(
      "INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
      "SET project = excluded.project, root = excluded.root, taken_at = excluded.taken_at, "
      "pinned_until = excluded.pinned_until, expired = excluded.expired, detail = excluded.detail",
      {snapshot.id(), account_id, snapshot.machine_id(), SessionFileId(snapshot.session_id()),
       snapshot.turn(), snapshot.project(), Blob{snapshot.root()},
       FromTimestamp(snapshot.taken_at()), FromTimestamp(snapshot.pinned_until()),
       snapshot.expired(), Blob{snapshot.SerializeAsString()}});
}

absl::StatusOr<api::RecordSnapshotResult> RecordSnapshot(
    Call& call, const api::RecordSnapshotRequest& request) {
  const Caller& caller = call.caller();
  api::Snapshot snapshot = request.snapshot();
  ABSL_RETURN_IF_ERROR(Validate(snapshot));
  api::RecordSnapshotResult result;
  if (!snapshot.has_taken_at()) *snapshot.mutable_taken_at() = ToTimestamp(call.now());
  ABSL_ASSIGN_OR_RETURN(const bool forgotten, WasForgotten(call, snapshot));
  result.set_forgotten(forgotten);
  if (forgotten) return result;

  snapshot.set_id(NewUuid());
  snapshot.set_machine_id(caller.machine_id);
  snapshot.clear_expired();
  snapshot.clear_changed_files();
  if (snapshot.turn() > 0) {
    ABSL_ASSIGN_OR_RETURN(
        const auto earlier,
        SelectSnapshots(call, "account_id = ? AND session_id = ? AND machine_id = ? AND turn = ?",
                        {caller.account_id, SessionFileId(snapshot.session_id()), caller.machine_id,
                         snapshot.turn()}));
    for (const api::Snapshot& old : earlier) {
      snapshot.set_id(old.id());
      if (old.has_pinned_until()) *snapshot.mutable_pinned_until() = old.pinned_until();
      if (!old.expired() && !old.base_tree().empty() && old.root() == snapshot.root() &&
          old.tree().size() == snapshot.tree().size()) {
        snapshot.set_base_tree(old.base_tree());
      }
    }
  }
  const auto trees = SnapshotTrees(snapshot);
  ABSL_ASSIGN_OR_RETURN(auto stored, StoredObjects(call, caller.account_id).Find(trees));
  for (const ObjectId& tree : trees) {
    if (!tree.empty() && !stored[tree]) return result;
  }
  ABSL_RETURN_IF_ERROR(RecordChanges(call, snapshot, request));
  ABSL_RETURN_IF_ERROR(SaveSnapshot(call, call.caller().account_id, snapshot));
  *result.mutable_snapshot() = std::move(snapshot);
  return result;
}

absl::StatusOr<api::Snapshot> PinSnapshot(Call& call, const api::PinSnapshotRequest& request) {
  ABSL_ASSIGN_OR_RETURN(auto found, SelectSnapshots(call, "id = ? AND account_id = ?",
                                                    {request.id(), call.caller().account_id}));
  if (found.empty()) return NoSuchSnapshot(request.id());
  api::Snapshot& snapshot = found[0];
  if (snapshot.expired()) return SnapshotExpired(snapshot);
  snapshot.clear_pinned_until();
  if (request.has_until()) *snapshot.mutable_pinned_until() = request.until();
  ABSL_RETURN_IF_ERROR(SaveSnapshot(call, call.caller().account_id, snapshot));
  return std::move(snapshot);
}

std::string_view ChangeName(const TreeChange& change) {
  return change.before.mode == 0 ? "added" : change.after.mode == 0 ? "deleted" : "modified";
}

absl::Status SnapshotExpired(const api::Snapshot& snapshot) {
  return Refusal("snapshot_expired",
                 absl::StrCat("The files of turn ", snapshot.turn(), " were removed by retention."),
                 "Leave out --turn: a session's last snapshot is always kept.",
                 absl::StatusCode::kNotFound);
}

}  // namespace yoke
