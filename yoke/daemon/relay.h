// The daemon: holds the config and the clients, runs the services, and routes requests to them.

#ifndef YOKE_DAEMON_RELAY_H_
#define YOKE_DAEMON_RELAY_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/time/clock.h"
#include "base/unix_socket.h"
#include "yoke/daemon/service.h"

namespace yoke {

class Relay : public Daemon {
 public:
  explicit Relay(Config config);

  // Serves until a signal arrives or the machine home is removed.
  absl::Status Run();

  std::shared_ptr<const Config> config() override;
  absl::StatusOr<std::shared_ptr<Client>> client(std::string_view connection) override;
  absl::StatusOr<std::string> Send(std::string_view service, std::string_view verb,
                                   std::string_view payload) override;
  const Event& stopping() const override { return ShutdownRequested(); }
  bool Sleep(absl::Duration timeout, const Config* seen, int wake) override;
  void Report(std::string_view service, const absl::Status& status) override;

 private:
  absl::StatusOr<std::string> Route(std::string_view service, const DaemonRequest& request);
  void Answer(const Peer& peer);
  std::string StatusMessage();
  void InterruptClients();

  const absl::Time started_ = absl::Now();
  std::map<std::string_view, std::unique_ptr<Service>> services_;

  std::mutex config_mutex_;
  std::string config_stamp_;
  std::shared_ptr<const Config> config_;
  std::shared_ptr<Event> config_replaced_ = std::make_shared<Event>();
  std::map<std::string, std::shared_ptr<Client>, std::less<>> clients_;

  std::mutex problems_mutex_;
  std::map<std::string, absl::Status, std::less<>> problems_;
};

}  // namespace yoke

#endif  // YOKE_DAEMON_RELAY_H_
