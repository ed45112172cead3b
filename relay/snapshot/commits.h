// Between snapshots and commits, for moving work from one repository to another.

#ifndef YOKE_RELAY_SNAPSHOT_COMMITS_H_
#define YOKE_RELAY_SNAPSHOT_COMMITS_H_

#include <string>

#include "absl/status/statusor.h"
#include "base/git.h"
#include "relay/snapshot/object.h"
#include "relay/snapshot/store.h"

namespace yoke {

enum class CommitRange {
  kAll,
  kUnpushed,  // Those on no remote-tracking branch. Small and quick, but the receiver needs a
              // clone.
};

// Packs the commits up to `head`, only reading the repository, and gives `sink` a tree that holds
// the pack in pieces. `scratch` is as in ScannerOptions.
absl::StatusOr<ObjectId> StoreCommits(const Checkout& checkout, const ObjectId& head,
                                      CommitRange range, const std::string& scratch,
                                      ObjectSink& sink);

// Adds what StoreCommits() stored to the objects of the repository at `directory`, checking each.
// It moves no ref. `commits_missing` if the repository then lacks any of the history of `head`.
absl::Status AddCommits(ObjectSource& source, const ObjectId& stored, const ObjectId& head,
                        const std::string& directory);

// Adds `tree` to the repository at `directory`, and returns a commit of it on `parent`, which the
// repository must have unless it is empty. It moves no ref, and leaves the files and index alone.
// Only what differs from `parent` is read from `source`. A tree with an unsafe name is refused.
absl::StatusOr<ObjectId> CommitTree(ObjectSource& source, const ObjectId& tree,
                                    const ObjectId& parent, const std::string& message,
                                    const std::string& directory);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_COMMITS_H_
