// Waiting for a launch, and reading its log from whichever computer has it.

#ifndef YOKE_CLI_LAUNCHES_FOLLOW_H_
#define YOKE_CLI_LAUNCHES_FOLLOW_H_

#include <functional>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/cli/context.h"

namespace yoke {

absl::StatusOr<api::Launch> FetchLaunch(Context& context, std::string_view reference);

// Starts this computer's relay if the launch depends on it.
absl::Status StartRelayFor(Context& context, const api::Launch& launch);

struct FollowOptions {
  // Follows until then, or until the launch has ended or its outcome is unknown.
  absl::Time deadline = absl::InfiniteFuture();
  std::function<void(std::string_view)> log;  // If set, gets the log as it grows.
  int first_run = 0;
  bool raw = false;
  bool log_is_optional = false;  // A log that cannot be read is then no error.
};

// Returns the launch as it was last seen.
absl::StatusOr<api::Launch> FollowLaunch(Context& context, api::Launch launch,
                                         const FollowOptions& options);

}  // namespace yoke

#endif  // YOKE_CLI_LAUNCHES_FOLLOW_H_
