// Sends snapshots to the store in the order of their turns, through the queue while it is away.

#ifndef YOKE_DAEMON_SNAPSHOTS_UPLOADER_H_
#define YOKE_DAEMON_SNAPSHOTS_UPLOADER_H_

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "base/backoff.h"
#include "base/poll.h"
#include "relay/snapshot/store.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/daemon/service.h"

namespace yoke {

struct Upload {
  // Without `objects` the turn has only begun, and its base is sent ahead while it can be read.
  api::QueuedSnapshot snapshot;
  std::shared_ptr<ObjectSource> objects;
  std::shared_ptr<ObjectSource> base_objects;
  std::shared_ptr<void> work;  // Let go when it is stored, queued or lost.
};

class Uploader {
 public:
  explicit Uploader(Daemon& daemon) : daemon_(daemon) {}

  void Add(Upload upload);  // Thread-safe.

  // Returns when the daemon stops.
  void Run();

  // After Run(): puts what is left into the queue.
  void Finish();

 private:
  std::optional<Upload> Next();
  absl::Status Send(const Upload& upload);
  absl::Status Drain(const std::string& connection);

  Daemon& daemon_;
  Event added_;
  std::mutex mutex_;
  std::deque<Upload> uploads_;
  Backoff backoff_;
  absl::Time retry_at_ = absl::InfinitePast();  // Until then the store is taken to be away.
};

}  // namespace yoke

#endif  // YOKE_DAEMON_SNAPSHOTS_UPLOADER_H_
