// A part of yoke-relay, the one daemon on a computer. Define a Registered<DaemonService>.

#ifndef YOKE_DAEMON_SERVICE_H_
#define YOKE_DAEMON_SERVICE_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/poll.h"
#include "base/registry.h"  // IWYU pragma: export
#include "yoke/client/client.h"
#include "yoke/config/config.h"

namespace yoke {

// Thread-safe.
class Daemon {
 public:
  virtual ~Daemon() = default;

  // As the files are now, or the last that was valid. The pointer changes only when they do.
  virtual std::shared_ptr<const Config> config() = 0;

  // The client of a connection; by default the active one. Ask again on each round: when the config
  // changes, its long polls are interrupted and a new one takes its place.
  virtual absl::StatusOr<std::shared_ptr<Client>> client(std::string_view connection = "") = 0;

  // Calls another service's Handle() on this thread.
  virtual absl::StatusOr<std::string> Send(std::string_view service, std::string_view verb,
                                           std::string_view payload) = 0;

  // Set when the daemon is stopping.
  virtual const Event& stopping() const = 0;

  // Sleeps until the timeout, `wake` is readable, the config changes from `seen`, or the daemon
  // stops. Returns false in the last case.
  virtual bool Sleep(absl::Duration timeout, const Config* seen = nullptr, int wake = -1) = 0;

  // Records how a service's last round went. A new failure is logged once, and `yoke relay status`
  // shows it until the service reports OK.
  virtual void Report(std::string_view service, const absl::Status& status) = 0;
};

struct DaemonRequest {
  std::string_view verb;
  std::string_view payload;
  int peer_pid = 0;  // 0 from another service.
};

class Service {
 public:
  virtual ~Service() = default;

  // Has a thread of its own, and returns soon after the daemon begins to stop.
  virtual void Run() {}

  // Answers a request from the private socket (see control.h). Called on many threads at once, from
  // the moment that all services exist.
  virtual absl::StatusOr<std::string> Handle(const DaemonRequest&) {
    return absl::UnimplementedError("This service takes no requests.");
  }
};

struct DaemonService {
  std::string_view name;
  std::unique_ptr<Service> (*create)(Daemon&);  // Quick: slow work belongs in Run().
};

template <typename T>
std::unique_ptr<Service> NewService(Daemon& daemon) {
  return std::make_unique<T>(daemon);
}

}  // namespace yoke

#endif  // YOKE_DAEMON_SERVICE_H_
