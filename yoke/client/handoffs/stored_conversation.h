// A captured session, ready for PlaceConversation().

#ifndef YOKE_CLIENT_HANDOFFS_STORED_CONVERSATION_H_
#define YOKE_CLIENT_HANDOFFS_STORED_CONVERSATION_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "relay/conversation/conversation.h"
#include "relay/conversation/reading.h"
#include "yoke/client/client.h"

namespace yoke {

// One of the caller's own, from any computer, as far as the offset `end`.
absl::StatusOr<Conversation> LoadStoredConversation(Client& client, const std::string& session_id,
                                                    uint64_t end = kWholeSession);

}  // namespace yoke

#endif  // YOKE_CLIENT_HANDOFFS_STORED_CONVERSATION_H_
