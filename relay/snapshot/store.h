// Where objects come from and go to, and copying a tree from the one to the other.

#ifndef YOKE_RELAY_SNAPSHOT_STORE_H_
#define YOKE_RELAY_SNAPSHOT_STORE_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "relay/snapshot/object.h"

namespace yoke {

struct ObjectRef {
  ObjectId id;
  bool is_tree = false;
  std::string path;  // Where it is in the snapshot; empty for the top.
};

class ObjectSource {
 public:
  using Receiver = absl::FunctionRef<absl::Status(const ObjectRef&, std::string content)>;

  virtual ~ObjectSource() = default;

  // Calls `receive` for each element of `objects` in turn, with content that matches its id, and
  // stops at the first error. An object that is not there is `snapshot_object_missing`.
  virtual absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) = 0;

  absl::StatusOr<std::string> ReadOne(const ObjectRef& object);
};

// A sink that holds a tree holds everything below it.
class ObjectSink {
 public:
  virtual ~ObjectSink() = default;

  // Those of `ids` that it does not hold.
  virtual absl::StatusOr<absl::flat_hash_set<ObjectId>> Lacking(std::span<const ObjectId> ids) = 0;

  // A tree comes after all that it names. Nothing is certain to be kept until Flush() succeeds.
  virtual absl::Status Write(const ObjectRef& object, std::string_view content) = 0;
  virtual absl::Status Flush() = 0;
};

// Gives `sink` what it lacks of `tree`, and flushes it. The work grows with the folders that it
// lacks, and it is asked once for each level of them. An empty id copies nothing.
absl::Status CopyTree(const ObjectId& tree, ObjectSource& source, ObjectSink& sink);

absl::Status MissingObject(const ObjectRef& object);
bool IsMissingObject(const absl::Status& status);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_STORE_H_
