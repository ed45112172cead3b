// The doctor's view of the config, the store and the daemon.

#ifndef YOKE_DOCTOR_HOST_H_
#define YOKE_DOCTOR_HOST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "relay/capture/ingest.pb.h"
#include "routing/machine.h"
#include "routing/policy.h"

namespace yoke::doctor {

// This computer's set-up, from its files.
struct Setup {
  std::string home;  // Normally ~/.yoke.
  std::string hooks_folder;
  std::string config_path;
  std::string connection;
  std::string store_folder;  // Empty unless the store is files on this computer.
  std::vector<std::string> credential_paths;
  std::string project_id;  // Empty unless the folder under examination is registered.
  routing::Policy policy;
};

struct StoreContact {
  // How far the store's clock is ahead of ours, at least. Absent if the two are one clock.
  std::optional<absl::Duration> clock_ahead;
};

struct RelayState {
  bool running = false;
  std::vector<absl::Status> problems;
};

struct DeadClaim {
  std::string item;  // Empty for the steering seat.
  std::string liveness;
  absl::Time heard_at;
};

// Thread-safe. Calls that fail for one cause, such as a store that is away, give one refusal.
class Host {
 public:
  virtual ~Host() = default;

  // Refuses if the config is faulty or the computer was never onboarded, as does all the rest.
  virtual absl::StatusOr<const Setup*> setup() = 0;
  virtual absl::StatusOr<const std::vector<routing::SurfaceReading>*> Surfaces() = 0;
  virtual absl::StatusOr<RelayState> Relay() = 0;

  // Succeeds only if the store could be both read and written.
  virtual absl::StatusOr<StoreContact> ReachStore() = 0;
  // Reads all of the store, and says what was verified. absl::IsPermissionDenied if it is
  // another's.
  virtual absl::StatusOr<std::string> VerifyStore() = 0;
  // Of the folder's project.
  virtual absl::StatusOr<std::string> ProjectPrefix() = 0;
  virtual absl::StatusOr<std::vector<DeadClaim>> DeadClaims() = 0;
  // Nothing if the store does not know the session.
  virtual absl::StatusOr<std::optional<std::string>> SessionLiveness(std::string_view id) = 0;

  // These two ask the store that capture sends to.
  virtual absl::StatusOr<capture::Inventory> CaptureInventory() = 0;
  virtual absl::StatusOr<int64_t> SessionsWithoutTurns() = 0;

  // For --fix.
  virtual absl::Status StartRelay() = 0;
  virtual absl::Status LinkHookProgram() = 0;
  virtual absl::Status InstallProject(const std::string& root) = 0;
};

}  // namespace yoke::doctor

#endif  // YOKE_DOCTOR_HOST_H_
