// Following a progress file.

#ifndef YOKE_WATCH_TAIL_H_
#define YOKE_WATCH_TAIL_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace yoke::watch {

inline constexpr int kExitNoWriter = 3;

// Prints each line that no tail has printed yet. Returns 0 at the sentinel, whatever the child's
// code; kExitNoWriter if none appears within `patience` or it dies; 128 + N on signal N.
absl::StatusOr<int> Tail(const std::string& path, absl::Duration patience);

}  // namespace yoke::watch

#endif  // YOKE_WATCH_TAIL_H_
