#include "yoke/engine/snapshots/retention.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "yoke/engine/snapshots/objects.h"
#include "yoke/engine/snapshots/records.h"

namespace yoke {
namespace {

constexpr int64_t kMegabyte = 1'000'000;

struct Retention {
  absl::Duration age = absl::Hours(30 * 24);
  int64_t bytes = 2000 * kMegabyte;
};

constexpr Retention kKeepAll = {absl::InfiniteDuration(), std::numeric_limits<int64_t>::max()};

absl::Status Expire(Call& call, const api::Snapshot& snapshot) {
  // What the session itself changed is small, and `why` still tells of it.
  ABSL_RETURN_IF_ERROR(call.archive().Exec(
      "DELETE FROM snapshot_changes WHERE snapshot_id = ? AND indirect = 1", {snapshot.id()}));
  return call.archive().Exec(snapshot.turn() == 0 ? "DELETE FROM snapshots WHERE id = ?"
                                                  : "UPDATE snapshots SET expired = 1 WHERE id = ?",
                             {snapshot.id()});
}

absl::StatusOr<api::CollectedSnapshots> Collect(Call& call, const std::string& account,
                                                const Retention& retention, bool dry_run) {
  ABSL_ASSIGN_OR_RETURN(
      const auto snapshots,
      SelectSnapshots(call, "account_id = ? AND expired = 0 ORDER BY taken_at DESC, turn DESC",
                      {account}));
  StoredObjects objects(call, account);
  ABSL_ASSIGN_OR_RETURN(auto sizes, objects.Sizes());
  absl::flat_hash_set<ObjectId> kept;
  api::CollectedSnapshots result;
  result.set_dry_run(dry_run);
  // Keeps the snapshot, unless that would take the total past `limit`.
  const auto keep = [&](const api::Snapshot& snapshot, int64_t limit) -> absl::StatusOr<bool> {
    std::vector<ObjectId> added;
    int64_t total = result.kept_bytes();
    for (const ObjectId& tree : SnapshotTrees(snapshot)) {
      ABSL_RETURN_IF_ERROR(objects.Reach(tree, kept, [&](const ObjectId& id) {
        added.push_back(id);
        total += sizes[id];
      }));
    }
    if (total > limit && !added.empty()) {
      for (const ObjectId& id : added) kept.erase(id);
      return false;
    }
    result.set_kept_bytes(total);
    result.set_kept_snapshots(result.kept_snapshots() + 1);
    return true;
  };

  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> sessions;
  std::vector<const api::Snapshot*> others;
  for (const api::Snapshot& snapshot : snapshots) {
    const bool last = snapshot.turn() > 0 &&
                      sessions.emplace(snapshot.machine_id(), snapshot.session_id()).second;
    if (last || FromTimestamp(snapshot.pinned_until()) > call.now()) {
      ABSL_RETURN_IF_ERROR(keep(snapshot, kKeepAll.bytes).status());
    } else {
      others.push_back(&snapshot);
    }
  }
  result.set_protected_bytes(result.kept_bytes());
  const int64_t limit =
      result.kept_bytes() + std::min(retention.bytes, kKeepAll.bytes - result.kept_bytes());
  bool keeping = true;
  for (const api::Snapshot* snapshot : others) {
    keeping = keeping && call.now() - FromTimestamp(snapshot->taken_at()) < retention.age;
    if (keeping) {
      ABSL_ASSIGN_OR_RETURN(keeping, keep(*snapshot, limit));
    }
    if (keeping) continue;
    result.set_removed_snapshots(result.removed_snapshots() + 1);
    if (!dry_run) ABSL_RETURN_IF_ERROR(Expire(call, *snapshot));
  }

  std::vector<ObjectId> unused;
  for (const auto& [id, bytes] : sizes) {
    if (kept.contains(id)) continue;
    unused.push_back(id);
    result.set_freed_bytes(result.freed_bytes() + bytes);
  }
  if (dry_run || unused.empty()) return result;
  std::ranges::sort(unused);
  ABSL_RETURN_IF_ERROR(objects.Remove(unused));
  call.ScrubAfterCommit();
  return result;
}

}  // namespace

absl::StatusOr<api::CollectedSnapshots> CollectSnapshots(
    Call& call, const api::CollectSnapshotsRequest& request) {
  Retention retention;
  if (request.has_older_than()) retention.age = FromDurationMessage(request.older_than());
  if (request.max_megabytes() < 0) {
    return UsageError("A size cannot be negative.", "Pass, for example, --max-megabytes 500.");
  }
  if (request.has_max_megabytes()) {
    retention.bytes = std::min(request.max_megabytes(), kKeepAll.bytes / kMegabyte) * kMegabyte;
  }
  return Collect(call, call.caller().account_id, retention, request.dry_run());
}

absl::Status ApplyRetention(Call& call, const std::string& account_id) {
  return Collect(call, account_id, Retention(), /*dry_run=*/false).status();
}

absl::Status RemoveUnusedObjects(Call& call, const std::string& account_id) {
  return Collect(call, account_id, kKeepAll, /*dry_run=*/false).status();
}

}  // namespace yoke
