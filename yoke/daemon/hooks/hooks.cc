// Answers yoke-hook.

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/refusal.h"
#include "relay/hooks/hook_state.h"
#include "relay/hooks/outbox.h"
#include "yoke/daemon/hooks/channel.h"
#include "yoke/daemon/service.h"
#include "yoke/hook/evaluate.h"
#include "yoke/hook/program_link.h"
#include "yoke/hook/protocol.h"
#include "yoke/hook/uplink.h"

namespace yoke {
namespace {

constexpr absl::Duration kMemoryRetention = absl::Hours(24 * 30);

class HookService : public Service, private HookHost {
 public:
  explicit HookService(Daemon& daemon) : daemon_(daemon) {}

  void Run() override {
    daemon_.Report("hooks", LinkHookProgram());
    std::shared_ptr<const Config> config;
    do {
      config = daemon_.config();
      for (const auto& [name, connection] : config->connections) {
        if (name == config->active || Outbox(HooksFolder(name)).Backlog() > 0) Channel(connection);
      }
      PruneHookMemories(HooksFolder(), absl::Now() - kMemoryRetention);
    } while (daemon_.Sleep(absl::Hours(1), config.get()));
  }

  absl::StatusOr<std::string> Handle(const DaemonRequest& request) override {
    constexpr size_t kFields = 1 + kHookArguments + std::size(kHookVariables);
    const std::vector<std::string_view> fields =
        absl::StrSplit(request.payload, absl::MaxSplits('\0', kFields));
    int64_t deadline = 0;
    if (fields.size() <= kFields || !absl::SimpleAtoi(fields[0], &deadline)) {
      return Refusal("relay_outdated", "The hook and the relay are of different versions.",
                     "Restart it: yoke relay stop && yoke relay start");
    }
    // Nobody would read the answer, and the mail in it would be lost.
    if (absl::ToUnixSeconds(absl::Now()) >= deadline)
      return absl::DeadlineExceededError("Too late.");
    return EvaluateHook({fields[1], fields[2], fields[3], fields[4], fields[5], fields[6],
                         fields[7], fields[8], request.peer_pid},
                        *daemon_.config(), *this);
  }

 private:
  absl::StatusOr<std::shared_ptr<Client>> LocalClient(std::string_view connection) override {
    return daemon_.client(connection);
  }

  void Synchronise(const Connection& connection, Urgency urgency) override {
    Channel(connection).Synchronise(urgency);
  }

  HookChannel& Channel(const Connection& connection) {
    const std::lock_guard lock(mutex_);
    return channels_.try_emplace(connection.name, daemon_, connection).first->second;
  }

  Daemon& daemon_;
  std::mutex mutex_;
  std::map<std::string, HookChannel> channels_;
};

const Registered<DaemonService> kService({"hooks", &NewService<HookService>});

}  // namespace
}  // namespace yoke
