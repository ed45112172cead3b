#ifndef YOKE_CLI_SETUP_CHECKOUT_H_
#define YOKE_CLI_SETUP_CHECKOUT_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "base/git.h"
#include "yoke/api/projects/projects.pb.h"
#include "yoke/cli/context.h"

namespace yoke {

// Ties a clone to its project on the active connection, creating the project if it is new. `prefix`
// may be empty. The computer must be set up.
absl::StatusOr<api::Project> ConnectCheckout(Context& context, const Checkout& checkout,
                                             std::string_view prefix);

}  // namespace yoke

#endif  // YOKE_CLI_SETUP_CHECKOUT_H_
