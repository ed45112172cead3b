// The ways in which a worker fails, each with its code and its recovery.

#ifndef YOKE_RELAY_LAUNCHER_FAILURE_H_
#define YOKE_RELAY_LAUNCHER_FAILURE_H_

#include <string_view>

#include "absl/status/status.h"
#include "relay/fleet/fleet.pb.h"
#include "relay/launcher/job.pb.h"

namespace yoke {

enum class WorkerFault {
  kModelRefused,   // The provider rejected the model, the effort or the context window.
  kModelReplaced,  // It ran, or was about to run, with something other than what was asked.
  kBypassUnaccepted,
  kRunningAsRoot,
  kSignedOut,
  kQuotaExhausted,
  kRateLimited,   // Turned away for now. This says nothing about quota.
  kUnregistered,  // It ended before it had a conversation.
  kOther,
};

inline constexpr std::string_view kQuotaExhaustedCode = "quota_exhausted";
inline constexpr std::string_view kCancelledCode = "cancelled";
inline constexpr size_t kMaxVendorMessageCharacters = 400;

launcher::Failure DescribeFault(WorkerFault fault, std::string_view vendor_message,
                                const fleet::Selection& asked, std::string_view launch_id);

// A worker was stopped, or kept from starting, on request.
launcher::Failure Cancellation(std::string_view reason);

// The guard of a restricted run stopped it.
launcher::Failure GuardFailure(std::string_view objection, std::string_view handoff_id);

launcher::Failure FailureOf(const absl::Status& refusal);
absl::Status RefusalOf(const launcher::Failure& failure);

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_FAILURE_H_
