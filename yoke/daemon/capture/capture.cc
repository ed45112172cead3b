// Follows the agents' session files while this computer is logged in.
//
//   sync     takes a CaptureSyncRequest, and answers with its result once that is stored
//   reload   answers once a login or logout has taken effect

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/poll.h"
#include "relay/capture/privacy.h"
#include "yoke/client/capture/sync.h"
#include "yoke/config/home.h"
#include "yoke/daemon/capture/following.h"
#include "yoke/daemon/service.h"

namespace yoke {
namespace {

// Lets a burst of lines become one step.
constexpr absl::Duration kBetweenRounds = absl::Milliseconds(15);
constexpr absl::Duration kLongestSleep = absl::Seconds(30);

class CaptureService : public Service {
 public:
  explicit CaptureService(Daemon& daemon) : daemon_(daemon) {}

  void Run() override {
    while (!daemon_.stopping().Wait(kBetweenRounds)) {
      woken_.Clear();
      absl::Time next = absl::Now() + kLongestSleep;
      std::shared_ptr<Following> following;  // Keeps its descriptor open while we wait.
      {
        const std::lock_guard lock(mutex_);
        absl::Status status = Refresh();
        following = following_;
        if (following != nullptr) {
          next = std::min(next, following->Round(*daemon_.config()));
          status = following->problem();
        }
        daemon_.Report("capture", status);
      }
      AwaitReadable({daemon_.stopping().fd(), woken_.fd(), following ? following->fd() : -1}, next);
    }
    const std::lock_guard lock(mutex_);
    if (following_ != nullptr) following_->SignOff(*daemon_.config());
  }

  absl::StatusOr<std::string> Handle(const DaemonRequest& request) override {
    const bool reload = request.verb == "reload";
    api::CaptureSyncRequest sync;
    if (!reload && (request.verb != "sync" || !sync.ParseFromString(request.payload))) {
      return Service::Handle(request);
    }
    reloads_waiting_ += reload ? 1 : 0;
    const std::lock_guard lock(mutex_);
    reloads_waiting_ -= reload ? 1 : 0;
    woken_.Set();
    ABSL_RETURN_IF_ERROR(Refresh());
    if (reload) return "";
    if (following_ == nullptr) return RequireCaptureLogin().status();
    ABSL_ASSIGN_OR_RETURN(const api::CaptureSyncResult result,
                          following_->Sync(*daemon_.config(), sync));
    daemon_.Report("capture", following_->problem());
    return result.SerializeAsString();
  }

 private:
  // Makes `following_` match the login and the connection.
  absl::Status Refresh() {
    const std::shared_ptr<Following> before = std::move(following_);
    ABSL_ASSIGN_OR_RETURN(std::optional<CaptureLogin> login, ReadCaptureLogin(MachineHome()));
    if (!login) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(std::shared_ptr<Client> client, daemon_.client(login->connection));
    if (before != nullptr && before->login() == *login && before->client() == client.get()) {
      following_ = before;
      return absl::OkStatus();
    }
    ABSL_ASSIGN_OR_RETURN(Follower follower, Follower::Create(CaptureDirectory(MachineHome()),
                                                              AgentHomes(login->agent_homes)));
    following_ = std::make_shared<Following>(
        *std::move(login), std::move(client), std::move(follower),
        [this] { return reloads_waiting_ > 0 || daemon_.stopping().IsSet(); });
    return absl::OkStatus();
  }

  Daemon& daemon_;
  Event woken_;
  std::atomic<int> reloads_waiting_ = 0;
  std::mutex mutex_;
  std::shared_ptr<Following> following_;  // Null while logged out.
};

const Registered<DaemonService> kService({"capture", &NewService<CaptureService>});

}  // namespace
}  // namespace yoke
