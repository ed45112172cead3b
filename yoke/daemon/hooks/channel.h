// Keeps one connection's outbox sent and its briefs fresh.

#ifndef YOKE_YOKE_DAEMON_HOOKS_CHANNEL_H_
#define YOKE_YOKE_DAEMON_HOOKS_CHANNEL_H_

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "base/poll.h"
#include "yoke/daemon/service.h"
#include "yoke/hook/evaluate.h"

namespace yoke {

// Thread-safe. Its threads end when the daemon stops.
class HookChannel {
 public:
  HookChannel(Daemon& daemon, const Connection& connection);

  void Synchronise(HookHost::Urgency urgency);

 private:
  void Send();
  absl::Status SendOnce(bool refresh);
  void Listen();

  Daemon& daemon_;
  const std::string connection_;
  const bool remote_;  // Hooks read a store on this computer directly.
  Event work_;
  Event urgent_;

  std::mutex mutex_;
  std::condition_variable round_ended_;
  uint64_t asked_ = 1;   // Counts the requests for a round that refreshes the briefs.
  uint64_t served_ = 0;  // The latest of them whose round has ended.
  bool slow_ = remote_;  // No hook waits until a round has been quick.
  absl::Time round_began_ = absl::InfiniteFuture();  // While one is under way.

  std::jthread sender_;
  std::jthread listener_;
};

}  // namespace yoke

#endif  // YOKE_YOKE_DAEMON_HOOKS_CHANNEL_H_
