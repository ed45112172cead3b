// The tables and functions of snapshots. docs/snapshots.md describes what is stored.

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "yoke/api/flag.pb.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/snapshots/diff.h"
#include "yoke/engine/snapshots/erasure.h"
#include "yoke/engine/snapshots/file_history.h"
#include "yoke/engine/snapshots/lookup.h"
#include "yoke/engine/snapshots/objects.h"
#include "yoke/engine/snapshots/records.h"
#include "yoke/engine/snapshots/retention.h"

namespace yoke {
namespace {

constexpr size_t kMaxAnswerBytes = size_t{4} << 20;

constexpr Migration kMigrations[] = {{.partition = Partition::kArchive, .sql = R"(
  CREATE TABLE snapshot_objects (
    account_id TEXT NOT NULL,
    id BLOB NOT NULL,
    part INTEGER NOT NULL,
    parts INTEGER NOT NULL,
    is_tree INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (account_id, id, part));
  CREATE TABLE snapshots (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    turn INTEGER NOT NULL,
    project TEXT NOT NULL,
    root BLOB NOT NULL,
    taken_at INTEGER NOT NULL,
    pinned_until INTEGER NOT NULL,
    expired INTEGER NOT NULL,
    detail BLOB NOT NULL);
  CREATE INDEX snapshots_by_session ON snapshots (account_id, session_id, taken_at);
  CREATE UNIQUE INDEX snapshots_by_turn ON snapshots (account_id, session_id, turn, machine_id)
    WHERE turn > 0;
  CREATE TABLE snapshot_changes (
    snapshot_id TEXT NOT NULL,
    path BLOB NOT NULL,
    account_id TEXT NOT NULL,
    indirect INTEGER NOT NULL,
    old_mode INTEGER NOT NULL,
    old_id BLOB NOT NULL,
    new_mode INTEGER NOT NULL,
    new_id BLOB NOT NULL,
    PRIMARY KEY (snapshot_id, path));
  CREATE INDEX snapshot_changes_by_path ON snapshot_changes (account_id, path);
  CREATE TABLE snapshot_erasures (
    account_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    first_turn INTEGER NOT NULL,
    last_turn INTEGER NOT NULL,
    swept INTEGER NOT NULL,
    PRIMARY KEY (account_id, machine_id, session_id, first_turn, last_turn)))"}};

absl::StatusOr<std::vector<ObjectId>> ParseIds(
    const google::protobuf::RepeatedPtrField<std::string>& texts) {
  std::vector<ObjectId> ids;
  for (const std::string& text : texts) {
    if (ids.emplace_back(ObjectId::FromBytes(text)).empty()) {
      return InvalidSnapshot("an object has a malformed id");
    }
  }
  return ids;
}

absl::StatusOr<api::ObjectIds> ListLacking(Call& call, const api::ObjectIds& request) {
  ABSL_ASSIGN_OR_RETURN(const auto ids, ParseIds(request.ids()));
  ABSL_ASSIGN_OR_RETURN(const auto held, StoredObjects(call, call.caller().account_id).Find(ids));
  api::ObjectIds lacking;
  for (const ObjectId& id : ids) {
    if (!held.contains(id)) lacking.add_ids(id.bytes());
  }
  return lacking;
}

absl::StatusOr<api::Empty> PutObjects(Call& call, const api::ObjectParts& request) {
  ABSL_RETURN_IF_ERROR(StoredObjects(call, call.caller().account_id).Put(request));
  return api::Empty();
}

absl::StatusOr<api::ObjectParts> ReadObjects(Call& call, const api::ReadObjectsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const auto ids, ParseIds(request.ids()));
  if (request.first_part() < 0) return InvalidSnapshot("a part has a negative number");
  ABSL_ASSIGN_OR_RETURN(const auto readable, FindReadableSnapshot(call, request.snapshot_id()));
  if (readable.snapshot.expired()) return SnapshotExpired(readable.snapshot);
  StoredObjects objects(call, readable.owner_id);
  if (readable.owner_id != call.caller().account_id) {
    absl::flat_hash_set<ObjectId> shared;
    for (const ObjectId& tree : SnapshotTrees(readable.snapshot)) {
      ABSL_RETURN_IF_ERROR(objects.Reach(tree, shared, [](const ObjectId&) {}));
    }
    for (const ObjectId& id : ids) {
      if (!shared.contains(id)) return MissingObject({id});
    }
  }
  return objects.ReadParts(ids, request.first_part(), kMaxAnswerBytes);
}

absl::StatusOr<api::TurnDiff> Diff(Call& call, const api::GetSnapshotRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Snapshot snapshot, FindSnapshot(call, request));
  return DiffSnapshot(call, std::move(snapshot));
}

absl::StatusOr<api::Empty> ApplyOwnForgetRules(Call& call, const api::Empty&) {
  ABSL_RETURN_IF_ERROR(ApplyForgetRules(call, call.caller().account_id));
  return api::Empty();
}

absl::Status OnErased(Call& call, const Erasure& erasure) {
  if (!erasure.forgotten) return absl::OkStatus();
  return EraseSnapshots(call, erasure.session.machine_id(), erasure.session.id(),
                        erasure.whole_session ? 0 : erasure.first_turn, erasure.last_turn);
}

absl::Status SweepAllAccounts(Call& call) {
  ABSL_ASSIGN_OR_RETURN(const auto accounts,
                        call.archive().Query("SELECT DISTINCT account_id FROM snapshots"));
  for (const SqlRow& account : accounts) {
    ABSL_RETURN_IF_ERROR(ApplyForgetRules(call, account.Text(0)));
    ABSL_RETURN_IF_ERROR(ApplyRetention(call, account.Text(0)));
  }
  return absl::OkStatus();
}

const Registered<CaptureObserver> kObserver({.erased = &OnErased});

const FunctionRules kReading = {Access::kAccount, Effect::kReads};
const FunctionRules kWriting = {Access::kAccount, Effect::kWritesArchive};

const Registered<Domain> kDomain({
    .name = "snapshots",
    .migrations = kMigrations,
    .functions =
        {
            {"snapshots.objects.lacking", kReading, &ListLacking},
            {"snapshots.objects.put",
             {Access::kAccount, Effect::kWritesArchive,
              FunctionRules::kBulk | FunctionRules::kQuiet},
             &PutObjects},
            {"snapshots.objects.read", kReading, &ReadObjects},
            {"snapshots.record",
             {Access::kAccount, Effect::kWritesArchive, FunctionRules::kIdempotent},
             &RecordSnapshot},
            {"snapshots.pin", kWriting, &PinSnapshot},
            {"snapshots.collect", kWriting, &CollectSnapshots},
            {"snapshots.apply_forgetting", kWriting, &ApplyOwnForgetRules},
            {"snapshots.get", kReading, &FindSnapshot},
            {"snapshots.diff", kReading, &Diff},
            {"snapshots.file_history", kReading, &GetFileHistory},
        },
    .sweeps = {{absl::Hours(6), Effect::kWritesArchive, &SweepAllAccounts}},
});

}  // namespace
}  // namespace yoke
