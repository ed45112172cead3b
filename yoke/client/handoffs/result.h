// A handoff's result: publishing it where the work was done, and fetching it where it began.

#ifndef YOKE_CLIENT_HANDOFFS_RESULT_H_
#define YOKE_CLIENT_HANDOFFS_RESULT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "yoke/api/handoffs/handoffs.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// Takes and pins a snapshot of `directory` with its unpushed commits, and sends `report` with it.
// `client` is that of `connection`. If the giver is another account, a changed file that looks like
// a secret is refused, unless it is in `allowed_secrets`. To report without files, call
// `handoffs.report`.
absl::StatusOr<api::GivenHandoff> PublishHandoffResult(
    Client& client, const std::string& connection, const std::string& directory,
    api::ReportHandoffRequest report, const std::vector<std::string>& allowed_secrets = {});

// Adds the result to the clone that holds `directory`, as a new branch or as a patch file in
// ~/yield. The clone's files, index and other refs stay as they are.
absl::StatusOr<api::PulledHandoff> PullHandoff(Client& client, const std::string& directory,
                                               const api::PullHandoffRequest& request);

}  // namespace yoke

#endif  // YOKE_CLIENT_HANDOFFS_RESULT_H_
