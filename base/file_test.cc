#include "base/file.h"

#include <filesystem>

#include "base/file_watcher.h"
#include "base/testing.h"

namespace yoke {
namespace {

TEST(File, ReplacingKeepsTheLinkAndTheMode) {
  const std::string directory = NewTestDirectory();
  const std::string real = WriteTestFile(directory, "dotfiles/settings", "old");
  std::filesystem::permissions(real, std::filesystem::perms{0640});
  const std::string link = JoinPath(directory, "settings");
  std::filesystem::create_symlink("dotfiles/settings", link);

  ABSL_ASSERT_OK(WriteFileAtomically(link, "new"));
  EXPECT_TRUE(std::filesystem::is_symlink(link));
  EXPECT_EQ(ReadFile(real).value(), "new");
  EXPECT_EQ(Stat(real)->mode & 0777, 0640U);
  EXPECT_THAT(ListDirectory(directory + "/dotfiles").value(), testing::ElementsAre("settings"));
}

TEST(File, ErrorsNameTheirCause) {
  EXPECT_TRUE(absl::IsNotFound(ReadFile("/no/such/file").status()));
  EXPECT_THAT(ReadFile("/dev/zero", 100), IsRefused("input_too_large"));
}

TEST(File, WithinMeansWholeNames) {
  EXPECT_TRUE(IsWithin("/a/b", "/a"));
  EXPECT_TRUE(IsWithin("/a", "/a/"));
  EXPECT_TRUE(IsWithin("/a", "/"));
  EXPECT_FALSE(IsWithin("/ab", "/a"));
  EXPECT_FALSE(IsWithin("/a", ""));
}

TEST(File, ALockHasOneHolder) {
  const std::string path = JoinPath(NewTestDirectory(), "lock");
  Fd held = LockFile(path, false).value();
  EXPECT_TRUE(absl::IsUnavailable(LockFile(path, false).status()));
  held.Close();
  ABSL_EXPECT_OK(LockFile(path, false));
}

TEST(FileWatcher, ReportsWhatChanged) {
  const std::string directory = NewTestDirectory();
  FileWatcher watcher = FileWatcher::Create().value();
  ABSL_ASSERT_OK(watcher.Watch(directory));
  const std::string path = WriteTestFile(directory, "a", "x");
  EXPECT_EQ(watcher.Drain().changes.back().path, path);
  EXPECT_TRUE(watcher.Drain().changes.empty());
}

}  // namespace
}  // namespace yoke
