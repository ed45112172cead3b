// Which paths a restricted run may read and edit.

#ifndef YOKE_RELAY_GUARD_FOLDER_H_
#define YOKE_RELAY_GUARD_FOLDER_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace yoke {

// A refusal's message completes the sentence "... was stopped, because".
struct GuardedFolder {
  std::string root;       // Canonical.
  std::string directory;  // What a relative path starts from.
  // Names that may be no part of an edited path, besides git's and Yoke's. In lower case.
  std::vector<std::string_view> agent_names;

  // In the folder, where symlinks that stay inside are followed, or under /usr.
  absl::Status MayRead(std::string_view path) const;

  // In the folder, through no symlink, and neither configuration nor a file with a second name.
  absl::Status MayEdit(std::string_view path) const;
};

}  // namespace yoke

#endif  // YOKE_RELAY_GUARD_FOLDER_H_
