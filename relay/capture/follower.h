// Learns from file events which session files to capture next.

#ifndef YOKE_RELAY_CAPTURE_FOLLOWER_H_
#define YOKE_RELAY_CAPTURE_FOLLOWER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file_watcher.h"
#include "relay/capture/discovery.h"

namespace yoke {

struct FollowedChanges {
  Discovery found;
  bool titles = false;
  bool processes = false;
  bool settings = false;  // In capture's own folder.
  bool lost = false;      // Some events were missed, so call Scan().
};

// Not thread-safe.
class Follower {
 public:
  static absl::StatusOr<Follower> Create(std::string settings_folder, std::vector<AgentHome> homes);

  // Watches every folder, and lists every file.
  Discovery Scan();

  // What has happened since the last call, without waiting.
  FollowedChanges Drain();

  // Readable when Drain() may have something.
  int fd() const { return watcher_.fd(); }

  // Why the last scan could not watch some folder, whose changes only a scan will find.
  const absl::Status& unwatched() const { return unwatched_; }

 private:
  Follower(FileWatcher watcher, std::string settings_folder, std::vector<AgentHome> homes)
      : watcher_(std::move(watcher)),
        settings_folder_(std::move(settings_folder)),
        homes_(std::move(homes)) {}

  void Watch(const std::string& folder);
  void Sort(const AgentHome& home, const FileChange& change, FollowedChanges& changes);

  FileWatcher watcher_;
  std::string settings_folder_;
  std::vector<AgentHome> homes_;
  absl::Status unwatched_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_FOLLOWER_H_
