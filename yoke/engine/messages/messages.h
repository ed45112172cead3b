// Messages to sessions, and their receipts.

#ifndef YOKE_ENGINE_MESSAGES_MESSAGES_H_
#define YOKE_ENGINE_MESSAGES_MESSAGES_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "yoke/api/messages/messages.pb.h"
#include "yoke/api/sessions/sessions.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// For the sessions of the caller's computer, ended ones too, in the order of their ids. With a
// `session_id`, for that session of the caller's, wherever it is. SessionsTopic() announces
// changes, and the function messages.poll waits for them.
absl::StatusOr<api::SessionBriefs> BriefSessions(Call& call, std::string_view session_id = "");

// The receipt: a hook put the message into the caller's session. Repeating it, or naming a message
// that is not that session's, does nothing.
absl::Status MarkInjected(Call& call, std::string_view message_id, std::string_view session_id);

// What the calling session, or person, has been sent and has not acknowledged; the oldest 20.
absl::StatusOr<std::vector<api::Mail>> UnacknowledgedMail(Call& call);

// A project's messages that have reached nobody yet, oldest first and at most 100. Only its sender
// and its recipient are given a message's body.
absl::StatusOr<std::vector<api::Mail>> UndeliveredMail(Call& call, std::string_view project_id);

// Cancels what waits for a session, and returns how many. What was sent to an item or a seat waits
// for the next holder instead.
absl::StatusOr<int> WithdrawMail(Call& call, const api::Session& session);

}  // namespace yoke

#endif  // YOKE_ENGINE_MESSAGES_MESSAGES_H_
