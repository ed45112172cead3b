// Capture for one login, for as long as the daemon runs.

#ifndef YOKE_DAEMON_CAPTURE_FOLLOWING_H_
#define YOKE_DAEMON_CAPTURE_FOLLOWING_H_

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/backoff.h"
#include "relay/capture/capturer.h"
#include "relay/capture/follower.h"
#include "relay/capture/live_turns.h"
#include "relay/capture/login.h"
#include "relay/capture/memory_uplink.h"
#include "yoke/api/capture/capture.pb.h"
#include "yoke/client/capture/uplink.h"

namespace yoke {

// Not thread-safe.
class Following {
 public:
  // A long pass ends early once `cancelled` says so.
  Following(CaptureLogin login, std::shared_ptr<Client> client, Follower follower,
            std::function<bool()> cancelled);

  const CaptureLogin& login() const { return login_; }
  const Client* client() const { return client_.get(); }
  int fd() const { return follower_.fd(); }

  // Captures what has changed, and does what is due. Returns when to call it again at the latest.
  absl::Time Round(const Config& config);

  // What keeps anything from being captured.
  absl::Status problem() const;

  absl::StatusOr<api::CaptureSyncResult> Sync(const Config& config,
                                              const api::CaptureSyncRequest& request);

  void SignOff(const Config& config);

 private:
  struct Offline {
    explicit Offline(const CaptureLogin& login);

    MemoryUplink uplink;
    Capturer capturer;
  };

  PassOptions Options(bool following, bool just_written);
  absl::Status CaptureChanges(FollowedChanges changes);
  absl::Status CaptureAll();
  absl::Status Capture(Discovery found, const PassOptions& options);
  absl::Status Upkeep(const Config& config, bool processes_changed);

  const CaptureLogin login_;
  const std::shared_ptr<Client> client_;
  const std::function<bool()> cancelled_;
  Follower follower_;
  ClientUplink uplink_;
  Capturer capturer_;
  LiveTurns live_turns_;
  std::optional<Offline> offline_;  // Present while the store is away.
  Backoff backoff_{absl::Milliseconds(200), absl::Seconds(10)};

  absl::Status store_problem_;
  absl::Status file_problem_;
  std::vector<FileKey> unsettled_;
  absl::Time scan_at_ = absl::InfinitePast();
  absl::Time check_in_at_ = absl::InfinitePast();
  absl::Time settle_at_ = absl::InfiniteFuture();
  absl::Time processes_at_ = absl::InfiniteFuture();
};

}  // namespace yoke

#endif  // YOKE_DAEMON_CAPTURE_FOLLOWING_H_
