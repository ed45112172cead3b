// Runs the upkeep of a universe that has no server to do it.

#include "yoke/daemon/service.h"

namespace yoke {
namespace {

class Sweeper : public Service {
 public:
  explicit Sweeper(Daemon& daemon) : daemon_(daemon) {}

  void Run() override {
    // Not at once: whatever started the daemon is waiting for it.
    while (daemon_.Sleep(absl::Seconds(5))) {
      const absl::StatusOr<std::shared_ptr<Client>> client = daemon_.client();
      daemon_.Report("sweep", client.ok() ? (*client)->RunSweeps() : client.status());
    }
  }

 private:
  Daemon& daemon_;
};

const Registered<DaemonService> kService({"sweep", &NewService<Sweeper>});

}  // namespace
}  // namespace yoke
