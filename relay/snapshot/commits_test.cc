#include "relay/snapshot/commits.h"

#include "relay/snapshot/scanner.h"
#include "relay/snapshot/testing.h"

namespace yoke {
namespace {

class CommitsTest : public testing::Test {
 protected:
  CommitsTest() {
    Shell(home_, R"(
        git init -q origin; cd origin; mkdir d; echo 1 | tee a d/gone; git add -A; git commit -qm one
        git commit -q --allow-empty -m two; cd ..; git clone -q origin taker; git init -q empty
        git clone -q origin giver; cd giver; echo 2 >a; git commit -qam unpushed)");
  }

  CheckoutSnapshot Take(const std::string& name) {
    const auto scanner =
        CheckoutScanner::Create(*FindCheckout(home_ + name), {.scratch = home_ + "scratch"});
    return (*scanner)->Take().value();
  }

  absl::Status Move(const std::string& from, CommitRange range, const std::string& to) {
    head_ = Take(from).head;
    ABSL_ASSIGN_OR_RETURN(const ObjectId stored, StoreCommits(*FindCheckout(home_ + from), head_,
                                                              range, home_ + "scratch", store_));
    return AddCommits(store_, stored, head_, home_ + to);
  }

  std::string Log(const std::string& name) {
    return Shell(home_ + name, "git log --format=%s " + head_.Hex());
  }

  const std::string home_ = UseScratchHome() + "/";
  MemoryObjects store_;
  ObjectId head_;
};

TEST_F(CommitsTest, UnpushedCommitsNeedAClone) {
  ABSL_ASSERT_OK(Move("giver", CommitRange::kUnpushed, "taker"));
  EXPECT_EQ(Log("taker"), "unpushed\ntwo\none\n");
  EXPECT_THAT(Move("giver", CommitRange::kUnpushed, "empty"), IsRefused("commits_missing"));
  ABSL_EXPECT_OK(Move("taker", CommitRange::kUnpushed, "giver"));
}

TEST_F(CommitsTest, AllCommitsNeedNothing) {
  ABSL_ASSERT_OK(Move("giver", CommitRange::kAll, "empty"));
  EXPECT_EQ(Log("empty"), "unpushed\ntwo\none\n");
}

TEST_F(CommitsTest, AShallowCloneStaysShallow) {
  Shell(home_, "git clone -q --depth 1 file://$PWD/origin shallow");
  ABSL_ASSERT_OK(Move("shallow", CommitRange::kAll, "empty"));
  EXPECT_EQ(Log("empty"), "two\n");
}

TEST_F(CommitsTest, ASnapshotBecomesACommit) {
  Shell(home_ + "taker", R"(rm d/gone; chmod +x a; ln -s a l; mkdir n; printf '\0\1' >"n/b in")");
  const CheckoutSnapshot result = Take("taker");
  Shell(home_, "rm .gitconfig; echo mine >giver/a; cp giver/.git/index index");
  head_ =
      CommitTree(*result.objects, result.tree, result.head, "result\n", home_ + "giver").value();
  EXPECT_EQ(Log("giver"), "result\ntwo\none\n");
  EXPECT_EQ(Shell(home_ + "giver",
                  "git fsck --no-dangling; cmp .git/index ../index; cat a;"
                  "git diff-tree -r --name-status --no-commit-id " +
                      head_.Hex()),
            "mine\nM\ta\nD\td/gone\nA\tl\nA\tn/b in\n");
}

TEST_F(CommitsTest, RefusesATreeThatReachesGit) {
  const ObjectId tree = store_.AddTree({{kFileMode, ".GIT", store_.AddBlob("x")}});
  EXPECT_THAT(CommitTree(store_, tree, {}, "m", home_ + "giver"), IsRefused("snapshot_damaged"));
}

}  // namespace
}  // namespace yoke
