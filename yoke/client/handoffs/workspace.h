// Turning a snapshot into a git repository of its own.

#ifndef YOKE_CLIENT_HANDOFFS_WORKSPACE_H_
#define YOKE_CLIENT_HANDOFFS_WORKSPACE_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/git.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/client/client.h"
#include "yoke/config/config.h"

namespace yoke {

// Whether it is a clone of the repository with this normalised remote or this root commit.
bool IsCloneOf(const Checkout& checkout, std::string_view remote, std::string_view root_commit);

// Such a clone: the one that holds `near`, else a registered one. Empty if there is none.
std::string FindClone(const Config& config, const std::string& near, std::string_view remote,
                      std::string_view root_commit);

// Gives the snapshot's restored files in `directory` a .git, at its commit and branch. History,
// refs and remotes come from `clone`, which is only read and not needed afterwards; it may be empty
// if the snapshot holds all its commits. What is in neither is fetched from the remotes. After a
// refusal, such as `commits_missing`, there is no .git.
absl::Status AttachHistory(Client& client, const api::Snapshot& snapshot, const std::string& clone,
                           const std::string& directory);

}  // namespace yoke

#endif  // YOKE_CLIENT_HANDOFFS_WORKSPACE_H_
