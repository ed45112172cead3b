// The record of a handoff and the steps of its life, for this domain and those built on it.
//
//   open --> taken --> done, waiting or failed, and on among these three
//    |  ^------'  returned, also from waiting or failed
//    '--> cancelled, expired or failed

#ifndef YOKE_ENGINE_HANDOFFS_RECORDS_H_
#define YOKE_ENGINE_HANDOFFS_RECORDS_H_

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "yoke/api/handoffs/handoffs.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

namespace handoff_state {
inline constexpr std::string_view kOpen = "open";
inline constexpr std::string_view kTaken = "taken";
inline constexpr std::string_view kWaiting = "waiting";
inline constexpr std::string_view kDone = "done";
inline constexpr std::string_view kFailed = "failed";
inline constexpr std::string_view kCancelled = "cancelled";
inline constexpr std::string_view kExpired = "expired";
}  // namespace handoff_state

// Runs handoffs on the account's own computers. Add one with a Registered<HandoffRunner>. Each
// member runs in the transaction of the change, which an error undoes.
struct HandoffRunner {
  // For `--to DEVICE:AGENT`, before the row is written: finds `to_device`, sets `to_machine_id` and
  // queues the run.
  absl::Status (*queue)(Call& call, api::Handoff& handoff) = nullptr;
  // Optional: after any later change to such a handoff, such as its being cancelled or returned.
  absl::Status (*changed)(Call& call, const api::Handoff& handoff) = nullptr;
};

// By its link, its id or the start of that, among those that the caller may see. To anyone else it
// is `handoff_not_found`. Nothing is masked yet: see HandoffForCaller().
absl::StatusOr<api::Handoff> FindHandoff(Call& call, std::string_view reference);

// Those that the caller may see, newest first.
absl::StatusOr<std::vector<api::Handoff>> VisibleHandoffs(Call& call, bool with_closed);

// Whoever's they are. `rest` is the SQL after WHERE.
absl::StatusOr<std::vector<api::Handoff>> SelectHandoffs(Call& call, std::string_view rest,
                                                         SqlArgs args);

// With `next_command`, and with secrets masked in what another account wrote.
api::Handoff HandoffForCaller(const Call& call, api::Handoff handoff);

// The rest write the main partition.

// Writes the row, brings every inbox in line with it and tells the runners. It checks neither the
// caller nor the step, so it also serves a sweep, or a run that moves to another computer.
absl::Status SaveHandoff(Call& call, api::Handoff& handoff);

// The function `handoffs.claim`: makes the caller the one taker, or refuses with `handoff_taken`,
// `handoff_cancelled` or `handoff_expired`.
absl::StatusOr<api::Handoff> ClaimHandoff(Call& call, const api::ClaimHandoffRequest& request);

// The function `handoffs.report`: marks it done, waiting or failed, for the taker's account. The
// giver may also fail a run that never started.
absl::StatusOr<api::Handoff> ReportHandoff(Call& call, const api::ReportHandoffRequest& request);

// Why `handoff` cannot be taken now, or OK.
absl::Status CheckOpen(const api::Handoff& handoff);

}  // namespace yoke

#endif  // YOKE_ENGINE_HANDOFFS_RECORDS_H_
