// `yield connect`, and bare `yield`.

#ifndef YOKE_CLI_HANDOFFS_GIVE_H_
#define YOKE_CLI_HANDOFFS_GIVE_H_

#include "absl/status/statusor.h"
#include "yoke/api/handoffs/handoffs.pb.h"
#include "yoke/api/projects/projects.pb.h"
#include "yoke/cli/context.h"

namespace yoke {

absl::StatusOr<api::Project> ConnectRepository(Context& context,
                                               const api::ConnectRepositoryRequest& request);

// The handoff has no link yet.
absl::StatusOr<api::GivenHandoff> GiveHandoff(Context& context,
                                              const api::GiveHandoffRequest& request);

}  // namespace yoke

#endif  // YOKE_CLI_HANDOFFS_GIVE_H_
