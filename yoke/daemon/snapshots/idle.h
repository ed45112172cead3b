// When the daemon gives back the memory of a checkout's scanner.

#ifndef YOKE_DAEMON_SNAPSHOTS_IDLE_H_
#define YOKE_DAEMON_SNAPSHOTS_IDLE_H_

#include <cstdint>

#include "absl/time/time.h"

namespace yoke {

// `files` counts this scanner's and those of the ones that are kept and were used later. A file
// takes about 700 bytes.
inline bool KeepsIdleScanner(absl::Duration idle, uint64_t files) {
  constexpr uint64_t kFilesKeptLong = 10'000;
  return absl::AbsDuration(idle) < absl::Minutes(files <= kFilesKeptLong ? 30 : 2);
}

}  // namespace yoke

#endif  // YOKE_DAEMON_SNAPSHOTS_IDLE_H_
