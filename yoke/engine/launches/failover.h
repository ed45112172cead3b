// Keeps a launch going after a usage limit. When its worker has gone, it gets a run that is
// `waiting`. The relay that holds its files places that run each time that it asks for jobs:
//
//   on the same machine   a start, in the same folder
//   on another            a pack job for this relay, and once that has reported, a start there
//   nowhere               it waits on
//
// A run that never starts on the other machine gives way to a new waiting run on the first.

#ifndef YOKE_ENGINE_LAUNCHES_FAILOVER_H_
#define YOKE_ENGINE_LAUNCHES_FAILOVER_H_

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "relay/launcher/job.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// Those of the caller's machine. Returns how soon to look again.
absl::StatusOr<absl::Duration> PlaceWaitingLaunches(Call& call);

// Takes the report of a pack job of the caller's machine.
absl::Status ReceiveParcel(Call& call, const launcher::Report& report);

// The parts are there from the packing until the next worker has started, or the launch has ended.
absl::StatusOr<api::Empty> PutConversationPart(Call& call, const api::ConversationPart& part);
absl::StatusOr<api::ConversationPart> GetConversationPart(Call& call,
                                                          const api::ConversationPart& which);

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_FAILOVER_H_
