// Change events for the entries of chosen folders.

#ifndef YOKE_BASE_FILE_WATCHER_H_
#define YOKE_BASE_FILE_WATCHER_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "base/file.h"

namespace yoke {

struct FileChange {
  std::string path;  // The watched folder as it was named, joined with the entry's name.
  bool is_directory = false;
};

struct FileChanges {
  std::vector<FileChange> changes;
  // The kernel dropped events, or a watched folder was moved: rescan everything.
  bool incomplete = false;
};

// Not thread-safe.
class FileWatcher {
 public:
  static absl::StatusOr<FileWatcher> Create();

  // Reports entries of `directory` that are created, written, changed in mode, moved or removed.
  // Not recursive. Fails when the account's limit on watches is reached.
  absl::Status Watch(const std::string& directory);

  // Everything that has happened since the last call, without waiting.
  FileChanges Drain();

  // Readable when Drain() has something.
  int fd() const { return fd_.get(); }

 private:
  explicit FileWatcher(Fd fd) : fd_(std::move(fd)) {}

  Fd fd_;
  absl::flat_hash_map<int, std::string> directories_;
};

}  // namespace yoke

#endif  // YOKE_BASE_FILE_WATCHER_H_
