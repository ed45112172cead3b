// Answers one hook. The daemon runs this, or `yoke hook evaluate` when there is no daemon.

#ifndef YOKE_YOKE_HOOK_EVALUATE_H_
#define YOKE_YOKE_HOOK_EVALUATE_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "yoke/client/client.h"
#include "yoke/config/config.h"

namespace yoke {

struct HookCall {
  // yoke-hook's arguments.
  std::string_view event;
  std::string_view owner;
  std::string_view level;
  std::string_view origin;
  // The values of kHookVariables.
  std::string_view connection;
  std::string_view launch_id;
  std::string_view launch_token;

  std::string_view payload;
  int pid = 0;  // Of the hook's process.
};

// What differs between the daemon and a lone process.
class HookHost {
 public:
  enum class Urgency {
    kSoon,
    kNow,
    // Also wait until the outbox is sent and the briefs are fresh, unless that is slow.
    kAwaited,
  };

  virtual ~HookHost() = default;

  // Asked only for a store on this computer.
  virtual absl::StatusOr<std::shared_ptr<Client>> LocalClient(std::string_view connection) = 0;

  virtual void Synchronise(const Connection& connection, Urgency urgency) = 0;
};

// What the hook prints. It cannot fail: a failure gives no output and is noted for `yoke status`.
std::string EvaluateHook(const HookCall& call, const Config& config, HookHost& host);

}  // namespace yoke

#endif  // YOKE_YOKE_HOOK_EVALUATE_H_
