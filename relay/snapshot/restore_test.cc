#include "relay/snapshot/restore.h"

#include "absl/strings/str_cat.h"
#include "relay/snapshot/testing.h"

namespace yoke {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class RestoreTest : public testing::Test {
 protected:
  MemoryObjects objects_;
  const ObjectId text_ = objects_.AddBlob("text");
  const ObjectId folder_ = objects_.AddTree({{kFileMode, "f", text_}});
  const std::string parent_ = NewTestDirectory();
  const std::string target_ = parent_ + "/new";
};

TEST_F(RestoreTest, WritesEveryKindOfEntry) {
  const ObjectId tree = objects_.AddTree({{kTreeMode, "d", folder_},
                                          {kSymlinkMode, "l", text_},
                                          {kGitlinkMode, "sub", text_},
                                          {kExecutableMode, "x", text_}});
  EXPECT_EQ(RestoreTree(objects_, tree, target_)->files, 3);
  EXPECT_EQ(Shell(target_, "cat d/f; readlink l; test -d sub -a -x x -a ! -x d/f"), "texttext\n");
}

TEST_F(RestoreTest, WritesManyFiles) {
  std::vector<std::string> names;
  for (int i = 10000; i < 13500; ++i) names.push_back(absl::StrCat(i));
  std::vector<TreeEntry> entries;
  entries.reserve(names.size());
  for (const std::string& name : names)
    entries.push_back({kFileMode, name, objects_.AddBlob(name)});
  ABSL_ASSERT_OK(RestoreTree(objects_, objects_.AddTree(entries), target_));
  EXPECT_EQ(Shell(target_, "cat *"), Shell(target_, "seq -s '' 10000 13499 | tr -d '\n'"));
}

TEST_F(RestoreTest, NeverOverwrites) {
  WriteTestFile(target_, "data", "mine");
  EXPECT_THAT(RestoreTree(objects_, folder_, target_), IsRefused("directory_not_empty"));
  EXPECT_THAT(RestoreTree(objects_, folder_, target_ + "/data"), IsRefused("directory_not_empty"));
  EXPECT_THAT(RestoreTree(objects_, folder_, target_ + "/.git/hooks"),
              IsRefused("directory_not_allowed"));
  EXPECT_THAT(*ListDirectory(target_), ElementsAre("data"));
}

TEST_F(RestoreTest, RefusesNamesThatEscapeOrReachGit) {
  for (const char* name : {"..", ".", "", "../x", "/x", ".git", ".GiT", ".git ", ".git.", "GIT~1",
                           ".git::$INDEX_ALLOCATION", "a\\.git", ".g\u200cit"}) {
    const ObjectId bad = objects_.AddTree({{kTreeMode, name, folder_}});
    for (const ObjectId& tree : {bad, objects_.AddTree({{kTreeMode, "d", bad}})}) {
      EXPECT_THAT(RestoreTree(objects_, tree, target_), IsRefused("snapshot_damaged")) << name;
    }
  }
  EXPECT_THAT(*ListDirectory(parent_), IsEmpty());
}

TEST_F(RestoreTest, NeverWritesThroughALink) {
  const std::string outside = NewTestDirectory();
  const ObjectId link = objects_.AddBlob(outside);
  for (const ObjectId& tree :
       {objects_.AddTree({{kSymlinkMode, "a", link}, {kTreeMode, "a", folder_}}),
        objects_.AddTree({{kSymlinkMode, "a", link}, {kFileMode, "a", text_}}),
        objects_.AddTree(
            {{kSymlinkMode, "a", link}, {kFileMode, "a.b", text_}, {kTreeMode, "a", folder_}})}) {
    EXPECT_THAT(RestoreTree(objects_, tree, target_), IsRefused("snapshot_damaged"));
  }
  EXPECT_THAT(*ListDirectory(outside), IsEmpty());
  EXPECT_THAT(*ListDirectory(parent_), IsEmpty());
}

TEST_F(RestoreTest, RefusesATreeThatMultiplies) {
  ObjectId tree = folder_;
  const std::string a(200, 'a'), b(200, 'b');
  for (int i = 0; i < 40; ++i)
    tree = objects_.AddTree({{kTreeMode, a, tree}, {kTreeMode, b, tree}});
  EXPECT_THAT(RestoreTree(objects_, tree, target_), IsRefused("snapshot_too_large"));
}

TEST_F(RestoreTest, LeavesNothingWhenAnObjectIsMissing) {
  objects_.contents.erase(text_);
  EXPECT_THAT(RestoreTree(objects_, folder_, target_), IsRefused("snapshot_object_missing"));
  EXPECT_FALSE(Exists(target_));
}

}  // namespace
}  // namespace yoke
