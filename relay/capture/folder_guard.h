// Looks ahead in a file for a forbidden folder, so that a session that enters one sends nothing.

#ifndef YOKE_RELAY_CAPTURE_FOLDER_GUARD_H_
#define YOKE_RELAY_CAPTURE_FOLDER_GUARD_H_

#include <cstdint>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "relay/capture/discovery.h"
#include "relay/capture/rules.h"

namespace yoke {

// Thread-safe.
class FolderGuard {
 public:
  enum class Verdict { kClear, kForbidden, kNoFolderYet };

  // Judges the lines from `offset` on. It remembers its answers, so that what a growing file held
  // before is not read again, unless `afresh`.
  absl::StatusOr<Verdict> Judge(const CaptureRules& rules, const SessionFile& file, uint64_t offset,
                                bool afresh);

  // For when the rules change.
  void Reset();

 private:
  struct Seen {
    uint64_t inode = 0;
    uint64_t offset = 0;
    Verdict verdict = Verdict::kNoFolderYet;
  };

  absl::Mutex mutex_;
  absl::flat_hash_map<FileKey, Seen> seen_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_FOLDER_GUARD_H_
