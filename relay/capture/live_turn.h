// Tells other parts of the daemon when a turn starts or ends on this computer.

#ifndef YOKE_RELAY_CAPTURE_LIVE_TURN_H_
#define YOKE_RELAY_CAPTURE_LIVE_TURN_H_

#include "relay/capture/capture.pb.h"

namespace yoke {

// Never imported history, a paused moment, an excluded folder or a forgotten session.
struct LiveTurn {
  enum class Phase { kStarted, kEnded };

  // A short turn may be over by the time that kStarted is told: see turn.outcome(). kEnded comes
  // again if the agent went on after ending. Subagents have turns too: see session.parent_id().
  Phase phase;
  const capture::Session& session;
  const capture::Turn& turn;
};

// Add one with a Registered<LiveTurnObserver>. It is called on capture's thread, also while the
// store is away and possibly before the store has the turn, so it should only queue its work.
struct LiveTurnObserver {
  void (*notify)(const LiveTurn& event);
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_LIVE_TURN_H_
