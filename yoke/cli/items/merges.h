// Asks git, on this computer, whether the branches of finished items are merged, and records what
// it finds. On a computer without the project's checkout nothing happens.

#ifndef YOKE_CLI_ITEMS_MERGES_H_
#define YOKE_CLI_ITEMS_MERGES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "yoke/cli/context.h"

namespace yoke {

// For an item and its dependencies.
absl::Status RecordMerges(Context& context, std::string_view item);

// For a project; with `needed_only`, just those that an open item waits for.
absl::Status RecordProjectMerges(Context& context, std::string_view project, bool needed_only);

// The main working tree of the project on this computer, preferring the current one. Empty if none.
absl::StatusOr<std::string> ProjectCheckout(Context& context, std::string_view project_id);

}  // namespace yoke

#endif  // YOKE_CLI_ITEMS_MERGES_H_
