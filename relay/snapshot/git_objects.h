// Reading a folder of git objects. Nothing is written, and nothing is fetched.

#ifndef YOKE_RELAY_SNAPSHOT_GIT_OBJECTS_H_
#define YOKE_RELAY_SNAPSHOT_GIT_OBJECTS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "relay/snapshot/scratch.h"
#include "relay/snapshot/store.h"

namespace yoke {

class GitObjects : public ObjectSource {
 public:
  GitObjects(std::shared_ptr<const ScratchFolder> scratch, std::string folder)
      : scratch_(std::move(scratch)), folder_(std::move(folder)) {}

  absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) override;

  // The size of each, or nothing if it is missing.
  absl::StatusOr<std::vector<std::optional<uint64_t>>> Sizes(std::span<const ObjectRef> objects);

 private:
  absl::StatusOr<std::string> CatFile(const std::string& mode, std::span<const ObjectRef> objects);

  std::shared_ptr<const ScratchFolder> scratch_;
  std::string folder_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_GIT_OBJECTS_H_
