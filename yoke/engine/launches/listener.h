// How other domains follow launches. Define a Registered<LaunchListener>.

#ifndef YOKE_ENGINE_LAUNCHES_LISTENER_H_
#define YOKE_ENGINE_LAUNCHES_LISTENER_H_

#include <string_view>

#include "absl/status/status.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// What happened to the launch's last run.
enum class LaunchChange {
  kQueued,
  kStarted,   // Its process exists.
  kBound,     // Its session is known. A wake's is known from the start, and so is not told.
  kLost,      // Its relay went silent.
  kFinished,  // No process runs. Once for each run, also for one that never started.
};

struct LaunchEvent {
  LaunchChange change;
  const api::Launch& launch;
  std::string_view account_id;       // Who created the launch.
  std::string_view host_account_id;  // That of its machine and session.
};

struct LaunchListener {
  // Runs in the transaction that stored the change, and may queue the next run. The caller is the
  // worker's relay for what that reported, and nobody in a sweep. A failure undoes the change.
  absl::Status (*changed)(Call&, const LaunchEvent&);
  int order = 0;  // Lower first. Below 0 the session is registered or ended, and a failover begun.
};

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_LISTENER_H_
