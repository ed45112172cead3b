#include "relay/snapshot/spool.h"

#include "relay/snapshot/testing.h"

namespace yoke {
namespace {

TEST(SpoolTest, SurvivesBeingCutAnywhere) {
  MemoryObjects objects;
  const ObjectId inner = objects.AddTree({{kFileMode, "f", objects.AddBlob("text")}});
  const ObjectId deeper = objects.AddTree({{kTreeMode, "again", inner}});
  const ObjectId tree = objects.AddTree({{kTreeMode, "a", inner}, {kTreeMode, "b", deeper}});
  const std::string path = NewTestDirectory() + "/spool";
  ABSL_ASSERT_OK(CopyTree(tree, objects, **ObjectSpool::Open(path, 1000)));
  const std::string whole = *ReadFile(path);
  for (size_t size = 0; size <= whole.size(); size += 13) {
    ABSL_ASSERT_OK(WriteFileAtomically(path, whole.substr(0, size)));
    ABSL_ASSERT_OK(CopyTree(tree, objects, **ObjectSpool::Open(path, 1000)));
    EXPECT_EQ(*ReadFile(path), whole);
    MemoryObjects copy;
    ABSL_ASSERT_OK(CopyTree(tree, **ObjectSpool::Open(path, 1000), copy));
    EXPECT_EQ(copy.contents, objects.contents);
  }
}

TEST(SpoolTest, IsBounded) {
  MemoryObjects objects;
  const ObjectId tree = objects.AddTree({{kFileMode, "f", objects.AddBlob("text")}});
  EXPECT_THAT(CopyTree(tree, objects, **ObjectSpool::Open(NewTestDirectory() + "/spool", 50)),
              IsRefused("snapshot_queue_full"));
}

}  // namespace
}  // namespace yoke
