// Agent sessions. One is known by its account and the harness's conversation id. A project's
// members see its sessions; any other is its account's alone.
//
// Other domains may read these columns:
//   sessions (account_id, id, machine_id, project_id, state, state_since, waiting_for, active_at)

#ifndef YOKE_ENGINE_SESSIONS_SESSIONS_H_
#define YOKE_ENGINE_SESSIONS_SESSIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "yoke/api/sessions/sessions.pb.h"
#include "yoke/engine/call.h"
#include "yoke/engine/events/events.h"

namespace yoke {

// Something that a session of the caller, on the caller's computer, did. Empty fields leave what is
// stored.
struct SessionObservation {
  enum class Kind {
    kNone,  // Only facts. It registers a new session, and leaves a known one's state alone.
    kStarted,
    kPrompt,
    kToolStarted,
    kToolFinished,
    kToolFailed,
    kPermission,
    kStopHeld,
    kStopped,
    kEnded,
  };

  std::string session_id;
  Kind kind = Kind::kNone;
  // By the computer's clock; absent is now. One that is older than the latest changes no state.
  std::optional<absl::Time> at;
  std::string harness;
  std::string surface;
  std::string project_id;  // Ignored unless the caller is a member.
  std::string directory;
  int pid = 0;
  uint64_t start_ticks = 0;
  std::string tool;
  std::optional<int64_t> duration_ms;
  std::string launch_id;
  api::ModelFacts requested;
  api::ModelFacts served;
  int64_t ends_parking_ms = 0;  // Ends the parking that began then, and no later one.
};

// Registers the session or revives it in a new episode, updates it and writes the event. Ending
// releases no claim. Refuses only with `session_id_invalid`.
absl::StatusOr<api::Session> ObserveSession(Call& call, const SessionObservation& seen);

// Unfiltered, and with no check of the caller.
absl::StatusOr<std::optional<api::Session>> LoadSession(Call& call, std::string_view account_id,
                                                        std::string_view id);
absl::Status SaveSession(Call& call, api::Session& session);

// From the `detail` column, with its liveness judged.
api::Session ParseSession(std::string_view detail, absl::Time now);

// Refuses with `machine_access_denied` unless the caller may use the session's computer.
absl::Status CheckMayControl(Call& call, const api::Session& session);

// A session that the caller can see, by its id or the start of it; empty means the caller's own.
// It is unfiltered: pass it through VisiblePart() before answering with it.
absl::StatusOr<api::Session> ResolveSession(Call& call, std::string_view reference);
api::Session VisiblePart(const Call& call, api::Session session);

// The full id of the session that is calling, registered or not. Empty for a person.
absl::StatusOr<std::string> CallingSessionId(Call& call);

// As above, and registers or revives it as a sign of life. Refuses with `session_terminated`.
absl::StatusOr<std::string> EnlistCaller(Call& call, std::string_view project_id);

// AppendEvent(), in the name of the calling session.
absl::Status AppendCallerEvent(Call& call, NewEvent event);

// "ann", or "session ID (ann)".
std::string DescribeActor(std::string_view account, std::string_view session_id);
absl::StatusOr<std::string> DescribeCaller(Call& call);

// Notified when the mail, claims or parking of one of the computer's sessions change.
std::string SessionsTopic(std::string_view machine_id);
absl::Status NotifySession(Call& call, std::string_view account_id, std::string_view id);

}  // namespace yoke

#endif  // YOKE_ENGINE_SESSIONS_SESSIONS_H_
