// The files of a checkout at one moment.

#ifndef YOKE_RELAY_SNAPSHOT_SNAPSHOT_H_
#define YOKE_RELAY_SNAPSHOT_SNAPSHOT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "relay/snapshot/object.h"
#include "relay/snapshot/store.h"

namespace yoke {

enum class Omission : uint8_t {
  kTooLarge,
  kOverBudget,        // The path may be a folder.
  kNestedRepository,  // Only its commit is recorded, if it has one.
  kUnreadable,
  kRefusedByGit,  // A filter failed, or git accepts no such name or kind of file.
  kOutsideSparseCheckout,
  kPaused,  // It is given as the index has it, if that has it.
};

struct LeftOutPath {
  std::string path;
  Omission reason;

  bool operator==(const LeftOutPath&) const = default;
};

struct CheckoutSnapshot {
  ObjectId tree;        // What `git add -A && git write-tree` gives, less what is left out.
  ObjectId files_tree;  // The same with each file's own bytes, where git would convert them.
  ObjectId head;        // Empty before the first commit.
  std::string branch;
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::vector<LeftOutPath> left_out;  // By path.
  bool full_scan = false;

  // The objects of both trees; it may be used on another thread, and outlive the scanner. It holds
  // what changed lately, and finds the rest in the checkout, so copy it soon.
  std::shared_ptr<ObjectSource> objects;
};

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_SNAPSHOT_H_
