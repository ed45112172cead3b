// Picks the turns that are happening now out of the steps that capture reads.

#ifndef YOKE_RELAY_CAPTURE_LIVE_TURNS_H_
#define YOKE_RELAY_CAPTURE_LIVE_TURNS_H_

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "relay/capture/discovery.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/live_turn.h"

namespace yoke {

// Tells each start and end once, however often its lines are read. Not thread-safe.
class LiveTurns {
 public:
  // Nothing from before `login` is live.
  explicit LiveTurns(absl::Time login) : login_(login) {}

  // `just_written`: the lines were appended a moment ago, whatever times they give.
  void Observe(const capture::Append& step, bool just_written, absl::Time now,
               absl::FunctionRef<void(const LiveTurn&)> tell);

 private:
  struct Told {
    int started = 0;
    int ended = 0;
    int64_t ended_ms = 0;
  };

  absl::Time login_;
  absl::flat_hash_map<FileKey, Told> told_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_LIVE_TURNS_H_
