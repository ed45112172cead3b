// The handlers that are not in handoffs.cc or records.h.

#ifndef YOKE_ENGINE_HANDOFFS_FUNCTIONS_H_
#define YOKE_ENGINE_HANDOFFS_FUNCTIONS_H_

#include "absl/status/statusor.h"
#include "yoke/api/handoffs/handoffs.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// create.cc
absl::StatusOr<api::HandoffPreparation> PrepareHandoff(Call& call,
                                                       const api::PrepareHandoffRequest& request);
absl::StatusOr<api::Handoff> CreateHandoff(Call& call, const api::CreateHandoffRequest& request);

// conversation.cc
absl::StatusOr<api::HandoffConversation> GetHandoffConversation(
    Call& call, const api::HandoffConversationRequest& request);

}  // namespace yoke

#endif  // YOKE_ENGINE_HANDOFFS_FUNCTIONS_H_
