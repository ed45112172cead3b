// Gathering a conversation's lines, from a store or from the agent's own files.

#ifndef YOKE_RELAY_CONVERSATION_READING_H_
#define YOKE_RELAY_CONVERSATION_READING_H_

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "relay/conversation/conversation.h"

namespace yoke {

inline constexpr uint64_t kWholeSession = std::numeric_limits<int64_t>::max();

// Is given whole lines, any number at a time.
using LinesVisitor = absl::FunctionRef<absl::Status(std::string_view lines)>;

// Gives a session file's lines before the offset `end`. absl::IsNotFound if there is no such file.
using SessionLines =
    absl::FunctionRef<absl::Status(const std::string& id, uint64_t end, LinesVisitor visit)>;

// Visits the lines of `id`, after those of the files that it builds on, as some agents' forks do.
// Returns false if one of those is gone.
absl::StatusOr<bool> VisitConversation(std::string_view harness, const std::string& id,
                                       uint64_t end, SessionLines read, LinesVisitor visit);

// For VisitConversation() and its like: adds to `conversation.lines`, up to 2 GiB.
absl::Status AppendLines(std::string_view lines, Conversation& conversation);

// Reads the agent's own file below `agent_home`, all of it: pauses and exclusions are the caller's
// to check before it leaves this computer. Sets neither `folder` nor `title`. Refuses with
// `conversation_not_found`.
absl::StatusOr<Conversation> ReadLocalConversation(std::string_view harness,
                                                   const std::string& conversation_id,
                                                   const std::string& agent_home);

}  // namespace yoke

#endif  // YOKE_RELAY_CONVERSATION_READING_H_
