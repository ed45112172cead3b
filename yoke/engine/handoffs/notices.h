// What people are told of a handoff.

#ifndef YOKE_ENGINE_HANDOFFS_NOTICES_H_
#define YOKE_ENGINE_HANDOFFS_NOTICES_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "yoke/api/handoffs/handoffs.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// What that account can do about it now. Empty if nothing.
std::string NextCommand(const api::Handoff& handoff, std::string_view account_id);

// Replaces its entry in every inbox. `before` is null for a new one.
absl::Status AnnounceHandoff(Call& call, const api::Handoff& handoff, const api::Handoff* before);

// Takes it out of every inbox.
absl::Status WithdrawHandoff(Call& call, const api::Handoff& handoff);

}  // namespace yoke

#endif  // YOKE_ENGINE_HANDOFFS_NOTICES_H_
