// Helpers for tests of snapshots.

#ifndef YOKE_RELAY_SNAPSHOT_TESTING_H_
#define YOKE_RELAY_SNAPSHOT_TESTING_H_

#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "base/subprocess.h"
#include "base/testing.h"
#include "relay/snapshot/store.h"

namespace yoke {

// It fails the test if a tree arrives before its children, or anything arrives twice.
class MemoryObjects : public ObjectSource, public ObjectSink {
 public:
  absl::Status Read(std::span<const ObjectRef> objects, Receiver receive) override {
    for (const ObjectRef& object : objects) {
      if (!contents.contains(object.id)) return MissingObject(object);
      ABSL_RETURN_IF_ERROR(receive(object, contents[object.id]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<absl::flat_hash_set<ObjectId>> Lacking(std::span<const ObjectId> ids) override {
    absl::flat_hash_set<ObjectId> lacking;
    for (const ObjectId& id : ids) {
      if (!contents.contains(id)) lacking.insert(id);
    }
    return lacking;
  }

  absl::Status Write(const ObjectRef& object, std::string_view content) override {
    EXPECT_EQ(HashObject(object.is_tree, content, object.id.size()), object.id) << object.path;
    EXPECT_TRUE(contents.emplace(object.id, content).second) << object.path;
    if (!object.is_tree) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(const auto entries, ParseTree(content, object.id.size()));
    for (const TreeEntry& entry : entries) {
      EXPECT_TRUE(entry.mode == kGitlinkMode || contents.contains(entry.id)) << entry.name;
    }
    return absl::OkStatus();
  }

  absl::Status Flush() override { return absl::OkStatus(); }

  ObjectId AddBlob(std::string_view content) { return Add(false, content); }

  // Unchecked, so that it can make trees that git would not.
  ObjectId AddTree(const std::vector<TreeEntry>& entries) {
    std::string content;
    for (const TreeEntry& entry : entries) AppendTreeEntry(entry, content);
    return Add(true, content);
  }

  absl::flat_hash_map<ObjectId, std::string> contents;

 private:
  ObjectId Add(bool is_tree, std::string_view content) {
    return contents.emplace(HashObject(is_tree, content, kSha1Size), content).first->first;
  }
};

// Runs a script that must succeed, and returns its output.
inline std::string Shell(const std::string& directory, const std::string& script) {
  const auto output = RunForOutput({{"sh", "-ec", script}, directory});
  ABSL_EXPECT_OK(output) << script;
  return output.value_or("");
}

// Gives this process a home of its own, so that git reads nobody's configuration.
inline std::string UseScratchHome() {
  std::string home = NewTestDirectory();
  WriteTestFile(home, ".gitconfig",
                "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
                "[protocol \"file\"]\nallow = always\n[core]\nfsync = none\n[gc]\nauto = 0\n"
                "[maintenance]\nauto = false\n");
  setenv("HOME", home.c_str(), 1);
  unsetenv("XDG_CONFIG_HOME");
  return home;
}

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_TESTING_H_
