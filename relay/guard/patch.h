// Judges a patch in the "*** Begin Patch" format.

#ifndef YOKE_RELAY_GUARD_PATCH_H_
#define YOKE_RELAY_GUARD_PATCH_H_

#include <string_view>

#include "absl/status/status.h"
#include "relay/guard/folder.h"

namespace yoke {

// It may add and update files that can be edited. It may not delete or move one.
absl::Status JudgePatch(std::string_view patch, const GuardedFolder& folder);

}  // namespace yoke

#endif  // YOKE_RELAY_GUARD_PATCH_H_
