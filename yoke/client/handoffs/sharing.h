// What is checked and said before a snapshot goes to someone else.

#ifndef YOKE_CLIENT_HANDOFFS_SHARING_H_
#define YOKE_CLIENT_HANDOFFS_SHARING_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "relay/snapshot/store.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// Refuses with `secret_in_handoff` if a file of the caller's `snapshot` that differs from the tree
// `known` looks like a secret. `allowed` are paths from the root, or from the current folder.
absl::Status CheckForSecrets(Client& client, const api::Snapshot& snapshot, const ObjectId& known,
                             ObjectSource& known_objects, const std::vector<std::string>& allowed);

// The same, for the files that differ from its commit. Its checkout is on this computer.
absl::Status CheckUncommittedForSecrets(Client& client, const api::Snapshot& snapshot,
                                        const std::vector<std::string>& allowed);

// For a snapshot that turned out not to be needed.
void UnpinSnapshot(Client& client, const api::Snapshot& snapshot);

// A sentence on the files that it lacks. Empty if there are none.
std::string LeftOutNote(const api::Snapshot& snapshot);

}  // namespace yoke

#endif  // YOKE_CLIENT_HANDOFFS_SHARING_H_
