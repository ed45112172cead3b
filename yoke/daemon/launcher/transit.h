// The jobs that carry a worker's files and conversation between this computer and the store. After
// an absl::IsUnavailable result, each may be done again.

#ifndef YOKE_DAEMON_LAUNCHER_TRANSIT_H_
#define YOKE_DAEMON_LAUNCHER_TRANSIT_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "relay/launcher/job.pb.h"
#include "relay/launcher/launcher.h"
#include "yoke/client/client.h"
#include "yoke/config/config.h"

namespace yoke {

struct Transit {
  Client& client;
  const std::string& connection;  // The client's.
  const Config& config;
  const Launcher& launcher;
};

inline constexpr size_t kConversationPartBytes = size_t{2} << 20;

// Refuses with `capture_withheld`, having sent nothing, if any of the work was done during a pause
// or for an excluded folder. The folder stays as it is.
absl::Status PackWork(const Transit& transit, const launcher::Job& job, launcher::Parcel& parcel);

absl::Status ConcludeRemoteRun(const Transit& transit, const launcher::Conclude& conclude);

// Puts the files and the conversation of a start's arrival in place, and makes `job` a start that
// resumes there. A conversation that cannot be carried over is replaced by the first task.
absl::Status ReceiveWork(const Transit& transit, launcher::Job& job);

struct LocalAgent {
  const Manifest* manifest = nullptr;
  std::string home;  // Its own folder, as a worker finds it.
};

absl::StatusOr<LocalAgent> FindLocalAgent(const Transit& transit, std::string_view surface);

}  // namespace yoke

#endif  // YOKE_DAEMON_LAUNCHER_TRANSIT_H_
