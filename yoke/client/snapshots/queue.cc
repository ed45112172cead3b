#include "yoke/client/snapshots/queue.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/file.h"
#include "base/refusal.h"
#include "relay/snapshot/spool.h"
#include "yoke/client/snapshots/remote_objects.h"
#include "yoke/config/home.h"

namespace yoke {
namespace {

constexpr uint64_t kMaxQueueBytes = uint64_t{2} << 30;

std::string QueuePath(std::string_view name = "") {
  return JoinPath(MachinePath("snapshots/queue"), name);
}

absl::StatusOr<Fd> LockQueue() {
  ABSL_RETURN_IF_ERROR(MakeDirectories(MachinePath("snapshots")));
  return LockFile(MachinePath("snapshots/queue.lock"), /*wait=*/true);
}

// Each is a QueuedSnapshot, named by its number.
std::vector<std::string> Entries() {
  auto names = ListDirectory(QueuePath()).value_or(std::vector<std::string>());
  std::erase_if(names, [](const std::string& name) { return name[0] != '0'; });
  return names;
}

bool IsHopeless(const absl::Status& status) {
  return IsMissingObject(status) || absl::IsDataLoss(status) ||
         RefusalCode(status) == "snapshot_invalid" || RefusalCode(status) == "snapshot_too_large";
}

}  // namespace

absl::Status QueueSnapshot(api::QueuedSnapshot snapshot, ObjectSource& objects,
                           ObjectSource& base_objects) {
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockQueue());
  ABSL_RETURN_IF_ERROR(MakeDirectories(QueuePath()));
  ABSL_ASSIGN_OR_RETURN(const auto spool, ObjectSpool::Open(QueuePath("objects"), kMaxQueueBytes));
  ABSL_RETURN_IF_ERROR(
      CopySnapshot(*snapshot.mutable_request()->mutable_snapshot(), objects, base_objects, *spool));
  const std::vector<std::string> entries = Entries();
  uint64_t last = 0;
  if (!entries.empty() && !absl::SimpleAtoi(entries.back(), &last)) last = entries.size();
  return WriteFileAtomically(QueuePath(absl::StrFormat("%012d", last + 1)),
                             snapshot.SerializeAsString());
}

absl::Status DrainSnapshotQueue(Client& client, std::string_view connection) {
  if (!Exists(QueuePath())) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockQueue());
  std::unique_ptr<ObjectSpool> spool;
  absl::Status lost;
  for (const std::string& name : Entries()) {
    ABSL_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(QueuePath(name)));
    api::QueuedSnapshot queued;
    absl::Status stored = DamagedSnapshot("its record in the queue is unreadable");
    if (queued.ParseFromString(bytes)) {
      if (queued.connection() != connection) continue;
      if (spool == nullptr) {
        ABSL_ASSIGN_OR_RETURN(spool, ObjectSpool::Open(QueuePath("objects"), kMaxQueueBytes));
      }
      stored = StoreSnapshot(client, queued.request(), *spool, *spool).status();
    }
    if (!stored.ok() && !IsHopeless(stored)) return stored;
    lost.Update(stored);
    ABSL_RETURN_IF_ERROR(RemoveTree(QueuePath(name)));
  }
  if (Entries().empty()) ABSL_RETURN_IF_ERROR(RemoveTree(QueuePath()));
  return lost;
}

size_t CountQueuedSnapshots() { return Entries().size(); }

}  // namespace yoke
