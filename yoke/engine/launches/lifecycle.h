// How a launch moves from state to state. Pure.

#ifndef YOKE_ENGINE_LAUNCHES_LIFECYCLE_H_
#define YOKE_ENGINE_LAUNCHES_LIFECYCLE_H_

#include <string_view>

#include "absl/time/time.h"
#include "relay/launcher/job.pb.h"
#include "yoke/api/launches/launches.pb.h"

namespace yoke {

namespace launch_state {
inline constexpr std::string_view kWaiting = "waiting";      // For quota. No worker runs.
inline constexpr std::string_view kAssigned = "assigned";    // Its relay has not taken it yet.
inline constexpr std::string_view kLaunching = "launching";  // Taken; no process is known.
inline constexpr std::string_view kAwaitingRegistration = "awaiting_registration";
inline constexpr std::string_view kRunning = "running";
inline constexpr std::string_view kOutcomeUnknown = "outcome_unknown";  // Its relay went silent.
inline constexpr std::string_view kSucceeded = "succeeded";
inline constexpr std::string_view kFailed = "failed";
inline constexpr std::string_view kCancelled = "cancelled";
inline constexpr std::string_view kExpired = "expired";
}  // namespace launch_state

// How long a run may wait for its relay.
inline constexpr absl::Duration kLaunchDeadline = absl::Minutes(10);

// Whether it is certain that no worker runs or is about to.
bool HasEnded(std::string_view state);

inline const api::LaunchRun& LastRun(const api::Launch& launch) { return *launch.runs().rbegin(); }
inline api::LaunchRun& LastRun(api::Launch& launch) { return *launch.mutable_runs()->rbegin(); }

// Appends an assigned run, and drops the bulk of the earlier ones.
api::LaunchRun& AddRun(api::Launch& launch, std::string_view id, std::string_view kind,
                       absl::Time now);

// Gives a run the machine and the model that were chosen for it.
void ApplyDecision(api::LaunchRun& run, const fleet::Decision& decision);

// The flags with which the launch was asked for, less the routing table.
api::RouteFlags FlagsOf(const api::Launch& launch);

// Takes in a relay's report. A session that is already bound stays bound.
void ApplyProgress(api::LaunchRun& run, const launcher::Progress& progress);

// Ends a run whose relay will not report an end.
void EndRun(api::LaunchRun& run, std::string_view state, const launcher::Failure& failure,
            absl::Time now);

// The time for the next word from the relay has passed.
void MissDeadline(api::Launch& launch, absl::Time deadline);

// Copies what the runs say into the launch's own fields.
void Summarize(api::Launch& launch);

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_LIFECYCLE_H_
