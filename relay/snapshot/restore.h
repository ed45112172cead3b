// Writing a snapshot's files into a new directory.

#ifndef YOKE_RELAY_SNAPSHOT_RESTORE_H_
#define YOKE_RELAY_SNAPSHOT_RESTORE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "relay/snapshot/object.h"
#include "relay/snapshot/store.h"

namespace yoke {

struct RestoredFiles {
  uint64_t files = 0;
  uint64_t bytes = 0;
};

// Creates `directory`, which must be missing or empty (else `directory_not_empty`) and not inside a
// ".git", and fills it. A nested repository becomes an empty folder. Whatever the tree holds,
// nothing is written outside the directory, through a symlink or into a ".git": such a tree is
// `snapshot_damaged`. After any failure, what was written is removed.
absl::StatusOr<RestoredFiles> RestoreTree(ObjectSource& source, const ObjectId& tree,
                                          const std::string& directory);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_RESTORE_H_
