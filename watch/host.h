// What watch needs to know about the program and the session that it runs in.

#ifndef YOKE_WATCH_HOST_H_
#define YOKE_WATCH_HOST_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace yoke::watch {

enum class SessionKind : uint8_t { kUnknown, kMain, kSubagent, kWorker };

struct SessionFacts {
  SessionKind kind = SessionKind::kUnknown;
  std::string idle_mechanism;  // What wakes it once its turn has ended. Empty if nothing does.
  absl::Duration idle_limit;   // For one arming of that. Zero if there is no limit.
  absl::Duration foreground_limit = absl::Minutes(10);  // For one command.
};

struct Host {
  std::vector<std::string> program;       // How to run it: {"yoke", "watch"}.
  std::function<SessionFacts()> session;  // Null: unknown.
  std::function<void()> heartbeat;        // Null outside a session. See RunPlan.
};

}  // namespace yoke::watch

#endif  // YOKE_WATCH_HOST_H_
