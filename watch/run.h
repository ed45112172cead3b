// Running a command under a wrapper.

#ifndef YOKE_WATCH_RUN_H_
#define YOKE_WATCH_RUN_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "watch/capture.h"
#include "watch/wrapper.h"

namespace yoke::watch {

inline constexpr int kExitTimeout = 124;
inline constexpr int kExitStalled = 125;
inline constexpr int kExitNotStarted = 127;

struct RunPlan {
  Wrapper wrapper;
  std::vector<std::string> argv;
  CapturePaths paths;
  absl::Duration flush_period = absl::Seconds(120);
  absl::Duration timeout = absl::InfiniteDuration();
  absl::Duration stall_limit = absl::InfiniteDuration();
  // If present, the command is run this often until it succeeds.
  std::optional<absl::Duration> cadence;
  // If not null, called on another thread at the start and then once a minute.
  std::function<void()> heartbeat;
};

// The code to exit with, which the sentinel has stated. A refusal means that nothing was run.
absl::StatusOr<int> RunWatched(const RunPlan& plan);

}  // namespace yoke::watch

#endif  // YOKE_WATCH_RUN_H_
