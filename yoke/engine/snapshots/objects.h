// The objects of one account's snapshots. A stored tree implies that all below it is stored.

#ifndef YOKE_ENGINE_SNAPSHOTS_OBJECTS_H_
#define YOKE_ENGINE_SNAPSHOTS_OBJECTS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "relay/snapshot/store.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

class StoredObjects : public ObjectSource {
 public:
  StoredObjects(Call& call, std::string account_id)
      : db_(call.archive()), account_id_(std::move(account_id)) {}

  absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) override;

  // Those of `ids` that are stored whole, and whether each is a tree.
  absl::StatusOr<absl::flat_hash_map<ObjectId, bool>> Find(std::span<const ObjectId> ids);

  // The parts of `ids` in order, from `first_part` of the first, until `max_bytes` are reached.
  absl::StatusOr<api::ObjectParts> ReadParts(std::span<const ObjectId> ids, int first_part,
                                             size_t max_bytes);

  // An object counts as stored with its part 0, which therefore comes last. It is checked against
  // its id, and a tree whose children are not stored is `snapshot_object_missing`.
  absl::Status Put(const api::ObjectParts& parts);

  // Adds to `reached` all that `tree` holds, not descending into what is there already, and tells
  // `found` of each addition.
  absl::Status Reach(const ObjectId& tree, absl::flat_hash_set<ObjectId>& reached,
                     absl::FunctionRef<void(const ObjectId&)> found);

  // The stored bytes of every object, also of those that are incomplete.
  absl::StatusOr<absl::flat_hash_map<ObjectId, int64_t>> Sizes();

  absl::Status Remove(std::span<const ObjectId> ids);

 private:
  // Runs `statement`, which ends in "WHERE", for the account's rows of `ids`.
  absl::Status ForIds(std::string_view statement, std::span<const ObjectId> ids, RowVisitor visit);
  absl::StatusOr<std::string> ReadPart(const ObjectId& id, int part);
  absl::StatusOr<std::string> Assemble(const api::ObjectPart& first, bool is_tree);
  absl::Status Insert(std::span<const api::ObjectPart* const> parts);

  Transaction& db_;
  std::string account_id_;
};

absl::Status InvalidSnapshot(std::string_view what);

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_OBJECTS_H_
