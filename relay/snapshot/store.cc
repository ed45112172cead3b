#include "relay/snapshot/store.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/refusal.h"

namespace yoke {
namespace {

constexpr std::string_view kMissing = "snapshot_object_missing";

struct UnsentTree {
  ObjectRef object;
  std::string content;
  std::vector<ObjectId> folders;
};
using UnsentTrees = absl::flat_hash_map<ObjectId, UnsentTree>;

// One folder's content can occur at several depths, so the order cannot be read off the levels.
absl::Status WriteChildrenFirst(const ObjectId& id, UnsentTrees& trees, ObjectSink& sink) {
  const auto tree = trees.extract(id);
  if (tree.empty()) return absl::OkStatus();
  for (const ObjectId& folder : tree.mapped().folders) {
    ABSL_RETURN_IF_ERROR(WriteChildrenFirst(folder, trees, sink));
  }
  return sink.Write(tree.mapped().object, tree.mapped().content);
}

}  // namespace

absl::StatusOr<std::string> ObjectSource::ReadOne(const ObjectRef& object) {
  std::string result;
  ABSL_RETURN_IF_ERROR(Read({&object, 1}, [&](const ObjectRef&, std::string content) {
    result = std::move(content);
    return absl::OkStatus();
  }));
  return result;
}

absl::Status CopyTree(const ObjectId& tree, ObjectSource& source, ObjectSink& sink) {
  if (tree.empty()) return absl::OkStatus();
  absl::flat_hash_set<ObjectId> seen = {tree};
  std::vector<ObjectRef> level = {{tree, true, ""}};
  std::vector<ObjectRef> blobs;
  UnsentTrees trees;
  while (!level.empty()) {
    std::vector<ObjectId> ids;
    ids.reserve(level.size());
    for (const ObjectRef& object : level) ids.push_back(object.id);
    ABSL_ASSIGN_OR_RETURN(const auto lacking, sink.Lacking(ids));
    std::vector<ObjectRef> folders;
    for (ObjectRef& object : std::exchange(level, {})) {
      if (!lacking.contains(object.id)) continue;
      (object.is_tree ? folders : blobs).push_back(std::move(object));
    }
    ABSL_RETURN_IF_ERROR(
        source.Read(folders, [&](const ObjectRef& folder, std::string content) -> absl::Status {
          UnsentTree& unsent = trees[folder.id] = {folder, std::move(content)};
          ABSL_ASSIGN_OR_RETURN(const auto entries, ParseTree(unsent.content, tree.size()));
          for (const TreeEntry& entry : entries) {
            if (entry.mode == kTreeMode) unsent.folders.push_back(entry.id);
            if (entry.mode == kGitlinkMode || !seen.insert(entry.id).second) continue;
            level.push_back({entry.id, entry.mode == kTreeMode, JoinPath(folder.path, entry.name)});
          }
          return absl::OkStatus();
        }));
  }
  ABSL_RETURN_IF_ERROR(source.Read(blobs, [&](const ObjectRef& blob, const std::string& content) {
    return sink.Write(blob, content);
  }));
  ABSL_RETURN_IF_ERROR(WriteChildrenFirst(tree, trees, sink));
  return sink.Flush();
}

absl::Status MissingObject(const ObjectRef& object) {
  return Refusal(kMissing,
                 absl::StrCat("The snapshot's copy of ",
                              object.path.empty() ? object.id.Hex() : object.path, " is gone."),
                 "Choose a later turn with --turn.", absl::StatusCode::kNotFound);
}

bool IsMissingObject(const absl::Status& status) { return RefusalCode(status) == kMissing; }

}  // namespace yoke
