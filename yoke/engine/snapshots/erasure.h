// The snapshots' part in `yield forget`. Pins do not hold against it.

#ifndef YOKE_ENGINE_SNAPSHOTS_ERASURE_H_
#define YOKE_ENGINE_SNAPSHOTS_ERASURE_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "yoke/engine/call.h"

namespace yoke {

// Erases the caller's snapshots of these turns and every object that only they held, and refuses
// them from now on. Turn 0 stands for those taken on request.
absl::Status EraseSnapshots(Call& call, std::string_view machine_id, std::string_view session_id,
                            int first_turn, int last_turn);

// Erases what no captured turn leads to: snapshots of a forgotten folder or time, and a forgotten
// folder's files in the snapshots of the repository around it.
absl::Status ApplyForgetRules(Call& call, const std::string& account_id);

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_ERASURE_H_
