// Keeps the readings fresh, and tells the universe about this computer once a minute.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/backoff.h"
#include "base/poll.h"
#include "yoke/daemon/heartbeat/sender.h"
#include "yoke/daemon/heartbeat/settings.h"
#include "yoke/daemon/heartbeat/this_machine.h"
#include "yoke/daemon/heartbeat/verbs.h"
#include "yoke/daemon/service.h"

namespace yoke {
namespace {

constexpr absl::Duration kIdleAfter = absl::Minutes(10);
constexpr absl::Duration kFarewellTimeout = absl::Seconds(2);

// All of it but the figures that always differ.
std::string Substance(fleet::Heartbeat heartbeat) {
  heartbeat.mutable_capacity()->clear_free_memory_bytes();
  heartbeat.mutable_capacity()->clear_load_average_1m();
  return heartbeat.SerializeAsString();
}

class HeartbeatService : public Service {
 public:
  explicit HeartbeatService(Daemon& daemon) : daemon_(daemon) {}

  void Run() override {
    Backoff backoff(absl::Seconds(1), kHeartbeatInterval);
    std::shared_ptr<const Config> config;
    absl::Duration pause;
    do {
      woken_.Clear();
      const absl::Time start = absl::Now();
      const int sends_before = sends_;
      absl::Status status;
      // News of the config does not wait for probes that have nothing to do with it.
      const std::shared_ptr<const Config> previous = std::exchange(config, daemon_.config());
      if (config != previous) {
        status = Refresh(Freshness::kValid);
        if (status.ok()) status = Send(/*even_unchanged=*/false);
      }
      status.Update(Refresh(IsIdle() ? Freshness::kIdle : Freshness::kActive));
      if (daemon_.stopping().IsSet()) break;
      status.Update(Send(/*even_unchanged=*/sends_ == sends_before));
      daemon_.Report(kHeartbeatService, status);
      if (status.ok()) backoff.Reset();
      pause = status.ok() ? std::clamp(start + kHeartbeatInterval - absl::Now(),
                                       kHeartbeatInterval / 2, kHeartbeatInterval)
                          : backoff.Next();
    } while (daemon_.Sleep(pause, config.get(), woken_.fd()));
    const std::scoped_lock lock(mutex_);
    SayFarewell();
  }

  absl::StatusOr<std::string> Handle(const DaemonRequest& request) override {
    const bool was_idle = IsIdle();
    used_at_seconds_ = absl::ToUnixSeconds(absl::Now());
    const bool forced = request.verb == kProbeVerb;
    const absl::Status refreshed =
        Refresh(forced ? Freshness::kNow : Freshness::kValid, request.payload);
    if (was_idle || forced) woken_.Set();
    ABSL_RETURN_IF_ERROR(refreshed);
    if (request.verb == kEnsureVerb || request.verb == kSendVerb) {
      ABSL_RETURN_IF_ERROR(Send(/*even_unchanged=*/request.verb == kSendVerb));
    }
    return daemon_.config()->active;
  }

 private:
  bool IsIdle() const { return absl::Now() - absl::FromUnixSeconds(used_at_seconds_) > kIdleAfter; }

  absl::Status Refresh(Freshness freshness, std::string_view surface = "") {
    return ReadingsOf(*daemon_.config(), daemon_.stopping().fd()).Refresh(freshness, surface);
  }

  absl::Status Send(bool even_unchanged) {
    const std::scoped_lock lock(mutex_);
    if (daemon_.stopping().IsSet()) return absl::OkStatus();
    const std::shared_ptr<const Config> config = daemon_.config();
    const Connection& connection = config->connections.at(config->active);
    if (connection != connection_) SayFarewell();
    fleet::Heartbeat heartbeat = LocalHeartbeat(*config);
    if (!even_unchanged && client_ != nullptr && Substance(heartbeat) == Substance(sent_)) {
      return absl::OkStatus();
    }
    ABSL_ASSIGN_OR_RETURN(std::shared_ptr<Client> client, daemon_.client(connection.name));
    ABSL_RETURN_IF_ERROR(SendHeartbeat(*client, heartbeat));
    client_ = std::move(client);
    connection_ = connection;
    sent_ = std::move(heartbeat);
    ++sends_;
    return absl::OkStatus();
  }

  // If this does not arrive, the store notices the silence.
  void SayFarewell() {
    if (client_ == nullptr) return;
    sent_.set_offline(true);
    SendHeartbeat(*std::exchange(client_, nullptr), sent_, kFarewellTimeout).IgnoreError();
  }

  Daemon& daemon_;
  const Event woken_;
  std::atomic<int64_t> used_at_seconds_ = absl::ToUnixSeconds(absl::Now());
  std::atomic<int> sends_ = 0;

  std::mutex mutex_;  // Keeps heartbeats in order, and guards the last one and where it went.
  std::shared_ptr<Client> client_;
  Connection connection_;
  fleet::Heartbeat sent_;
};

const Registered<DaemonService> kService({kHeartbeatService, &NewService<HeartbeatService>});

}  // namespace
}  // namespace yoke
