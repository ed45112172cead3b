#include "base/git.h"

#include "base/testing.h"

namespace yoke {
namespace {

TEST(Git, FindsTheCheckoutBehindAWorktree) {
  const std::string top = NewTestDirectory();
  ABSL_ASSERT_OK(Git(top, {"init", "main"}));
  ABSL_ASSERT_OK(Git(top + "/main", {"-c", "user.name=Dev", "-c", "user.email=dev@example.com",
                                     "commit", "--allow-empty", "-m", "first"}));
  ABSL_ASSERT_OK(Git(top + "/main", {"worktree", "add", "--detach", "../side tree"}));
  WriteTestFile(top, "side tree/deep/file", "");

  const Checkout side = FindCheckout(top + "/side tree/deep").value();
  EXPECT_EQ(side.root, top + "/side tree");
  EXPECT_EQ(side.common_dir, top + "/main/.git");
  EXPECT_EQ(side.main_root, top + "/main");
  EXPECT_EQ(FindCheckout(top + "/main")->main_root, top + "/main");
}

}  // namespace
}  // namespace yoke
