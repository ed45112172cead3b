// The functions through which relays take jobs and report on them, and logs travel back.

#ifndef YOKE_ENGINE_LAUNCHES_DISPATCH_H_
#define YOKE_ENGINE_LAUNCHES_DISPATCH_H_

#include "absl/status/statusor.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// Leases the caller's machine's jobs. A job goes to one holder only, and to that one again until it
// has reported: a holder knows what it has started, so a lost reply costs nothing.
absl::StatusOr<api::JobList> TakeJobs(Call& call, const api::TakeJobsRequest& request);

absl::StatusOr<api::ReportJobsResult> ReportJobs(Call& call, const api::ReportJobsRequest& request);

absl::StatusOr<api::LogTicket> AskLog(Call& call, const api::AskLogRequest& request);

// Waits for the relay's answer, and deletes it from the store. With no answer in time, the report
// has no job id.
absl::StatusOr<launcher::Report> CollectLog(Call& call, const api::LogTicket& ticket);

// Stores the deadlines that have passed, and drops the jobs that nobody waits for.
absl::Status SweepLaunches(Call& call);

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_DISPATCH_H_
