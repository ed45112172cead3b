// The record of a handoff and the steps of its life, for this domain and those built on it.
//
//   open --> taken --> done, waiting or failed, and on among these three
//    |  ^------'  returned, also from waiting or failed
//    '--> cancelled, expired or failed

#ifndef YOKE_ENGINE_HANDOFFS_RECORDS_H_
#define YOKE_ENGINE_HANDOFFS_RECORDS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "yoke/api/handoffs/handoffs.pb.h"
#include "yoke/api/handoffs/states.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// Runs handoffs on the account's own computers. Add one with a Registered<HandoffRunner>. Each
// member runs in the transaction of the change, which an error undoes.
struct HandoffRunner {
  // For `--to DEVICE:AGENT`, before the row is written: finds `to_device`, sets `to_machine_id`
  // and `launch_id`, and queues the run.
  absl::Status (*queue)(Call& call, api::Handoff& handoff,
                        const fleet::RoutingTable& routing) = nullptr;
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

// Whether the caller, who may see it, may also read its conversation and files: the giver, anyone
// who could take it now, and its taker until it lapses.
bool MayReadContent(const Call& call, const api::Handoff& handoff);
bool HasLapsed(const Call& call, const api::Handoff& handoff);

// Each says why not, or is OK.
absl::Status CheckOpen(const api::Handoff& handoff);
absl::Status CheckTaker(const Call& call, const api::Handoff& handoff);
absl::Status CheckLength(std::string_view what, std::string_view text);

// One of the caller's that still has its files.
absl::StatusOr<api::Snapshot> OwnSnapshot(Call& call, const std::string& id);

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

// The core of ClaimHandoff(), which leaves the saving to its caller: for a run that counts as
// taken from the start.
absl::Status SetTaker(Call& call, api::Handoff& handoff, const api::ClaimHandoffRequest& request);

// The core of ReportHandoff(), which checks nothing.
absl::Status SettleHandoff(Call& call, api::Handoff& handoff,
                           const api::ReportHandoffRequest& report);

}  // namespace yoke

#endif  // YOKE_ENGINE_HANDOFFS_RECORDS_H_
