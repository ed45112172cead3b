// The objects of a snapshot that has just been taken.

#ifndef YOKE_RELAY_SNAPSHOT_CHECKOUT_OBJECTS_H_
#define YOKE_RELAY_SNAPSHOT_CHECKOUT_OBJECTS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "relay/snapshot/file_table.h"
#include "relay/snapshot/git_objects.h"
#include "relay/snapshot/store.h"

namespace yoke {

// Looks in memory, then at the file of that path, then among the repository's objects.
class CheckoutObjects : public ObjectSource {
 public:
  CheckoutObjects(ObjectContents contents, std::string root, GitObjects repository)
      : contents_(std::move(contents)),
        root_(std::move(root)),
        repository_(std::move(repository)) {}

  absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) override;

 private:
  std::optional<std::string> ReadWithoutGit(const ObjectRef& object) const;

  ObjectContents contents_;
  std::string root_;
  GitObjects repository_;
};

// A regular file's bytes or a symlink's text, unless it is neither, too large or unreadable.
std::optional<std::string> ReadFileOrLink(const std::string& path);

// The commonest conversion, which spares asking git for its result.
std::string WithoutCarriageReturns(std::string_view content);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_CHECKOUT_OBJECTS_H_
