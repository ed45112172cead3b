// What other domains may ask of workers. A session is named by its id and its account, which is
// that of its machine. Whoever calls these has checked that the caller may use that machine.

#ifndef YOKE_ENGINE_LAUNCHES_JOBS_H_
#define YOKE_ENGINE_LAUNCHES_JOBS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/process.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/call.h"
#include "yoke/engine/launches/lifecycle.h"  // IWYU pragma: export

namespace yoke {

// The launch whose worker has that conversation. Its turn is running unless HasEnded(its state).
absl::StatusOr<std::optional<api::Launch>> LaunchOfSession(Call& call, std::string_view account_id,
                                                           std::string_view session_id);

// A project's launches that have not ended, oldest first. They are those of all its members, so
// show others no more than the id, item, state, session, machine, selection and times.
absl::StatusOr<std::vector<api::Launch>> OpenLaunches(Call& call, std::string_view project_id);

// Ties a session on the caller's machine to the launch that started it. Binding the same session
// again is harmless. Refuses with `launch_token_invalid`, or `native_session_mismatch` for any
// other session, such as an agent that the worker started.
absl::StatusOr<api::Launch> BindLaunch(Call& call, const api::BindLaunchRequest& request);

struct WakeOrder {
  std::string account_id;
  std::string session_id;
  std::string prompt;
  ProcessIdentity process;  // Where the session was last seen, if known. It must have gone.
};

// Resumes a stopped worker's conversation with its model, effort, folder and bypass. Refuses,
// having written nothing, with `session_not_launched`, `native_turn_running` (also while a wake is
// on its way) or `session_terminated`. The run is the launch's last.
absl::StatusOr<api::Launch> QueueWake(Call& call, const WakeOrder& order);

struct TerminateOrder {
  std::string account_id;
  std::string session_id;
  std::string machine_id;
  ProcessIdentity process;  // Not needed for a launched worker.
  std::string reason;
};

// Has the machine's relay end the session's process, if it still is that process. Returns whether
// there was any to ask about.
absl::StatusOr<bool> QueueTerminate(Call& call, const TerminateOrder& order);

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_JOBS_H_
