#include "relay/snapshot/scanner.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "relay/snapshot/restore.h"
#include "relay/snapshot/testing.h"
#include "relay/snapshot/tree.h"

namespace yoke {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class ScannerTest : public testing::Test {
 protected:
  ScannerTest() { Sh("git init -q --template= . && mkdir .git/info .git/hooks"); }

  std::string Sh(const std::string& script) { return Shell(root_, script); }

  std::unique_ptr<CheckoutScanner> NewScanner(bool watch) {
    return *CheckoutScanner::Create(
        *FindCheckout(root_), {.scratch = home_ + "/scratch", .watch = watch, .budget = budget_});
  }

  // Takes a snapshot and stores it, with a scanner that has followed every step.
  CheckoutSnapshot Take(const TakeOptions& options = {}) {
    if (watching_ == nullptr) watching_ = NewScanner(true);
    const auto snapshot = watching_->Take(options);
    ABSL_EXPECT_OK(snapshot);
    if (!snapshot.ok()) return {};
    ABSL_EXPECT_OK(CopyTree(snapshot->tree, *snapshot->objects, store_));
    ABSL_EXPECT_OK(CopyTree(snapshot->files_tree, *snapshot->objects, store_));
    return *snapshot;
  }

  std::string TreeOfGit(const std::string& except = "") {
    return Sh(absl::StrCat(R"sh(
        index=$(git rev-parse --git-path index); export GIT_INDEX_FILE=~/oracle
        rm -f ~/oracle; [ ! -e "$index" ] || cp -p "$index" ~/oracle
        git -c core.hooksPath=/dev/null -c core.splitIndex=false add -A --ignore-errors )sh",
                           except, " 2>/dev/null || true; printf %s $(git write-tree)"));
  }

  std::string GitFolderState() {
    return Shell(FindCheckout(root_)->common_dir, "find . -printf '%p %i %s %T@ %C@\n' | sort");
  }

  // After `script`, both a watching and a new scanner must agree with git, and leave no trace.
  CheckoutSnapshot Step(const std::string& script, const std::string& except = "") {
    SCOPED_TRACE(script);
    Sh(script);
    const std::string before = GitFolderState();
    CheckoutSnapshot snapshot = Take();
    const auto cold = NewScanner(false)->Take().value_or(CheckoutSnapshot());
    EXPECT_EQ(GitFolderState(), before);
    EXPECT_EQ(snapshot.tree.Hex(), TreeOfGit(except));
    EXPECT_EQ(cold.tree, snapshot.tree);
    EXPECT_EQ(cold.files_tree, snapshot.files_tree);
    EXPECT_EQ(cold.left_out, snapshot.left_out);
    return snapshot;
  }

  std::string Restore(const CheckoutSnapshot& snapshot) {
    std::string directory = NewTestDirectory();
    ABSL_EXPECT_OK(RestoreTree(store_, snapshot.files_tree, directory));
    return directory;
  }

  void ExpectRestoresExactly(const CheckoutSnapshot& snapshot) {
    Sh(absl::StrCat("diff -r --no-dereference -x .git . ", Restore(snapshot), " >&2"));
  }

  std::vector<std::string> Changed(const ObjectId& before, const ObjectId& after) {
    std::vector<std::string> paths;
    const auto changes = CompareTrees(store_, before, after);
    for (const TreeChange& change : changes.value()) paths.push_back(change.path);
    return paths;
  }

  std::string home_ = UseScratchHome();
  std::string root_ = NewTestDirectory();
  SnapshotBudget budget_;
  MemoryObjects store_;
  std::unique_ptr<CheckoutScanner> watching_;
};

// Dating the files back makes git, and us, trust the index.
constexpr char kCommit[] =
    "; find . -name .git -prune -o -exec touch -h -d @1600000000 {} +"
    "; git add -A; git commit -qm x";

std::string Commit(std::string_view script) { return absl::StrCat(script, kCommit); }

TEST_F(ScannerTest, UnbornHead) {
  EXPECT_EQ(Step("true").files, 0);
  const CheckoutSnapshot snapshot = Step("echo a >a");
  EXPECT_TRUE(snapshot.head.empty());
  EXPECT_EQ(snapshot.branch, "main");
  EXPECT_EQ(Step(Commit("true") + "; git pack-refs --all").head.Hex() + "\n",
            Sh("git rev-parse @"));
}

TEST_F(ScannerTest, EventsSpareAFullScan) {
  EXPECT_TRUE(Step(Commit("mkdir -p d/e; echo 1 >d/e/a; echo 2 >b")).full_scan);
  for (const char* script : {"echo 3 >d/e/a", "echo 4 >d/new", "mkdir -p f/g; echo 5 >f/g/h",
                             "echo 6 >f/g/h", "git add -A; git commit -qm y", "rm -r f"}) {
    EXPECT_FALSE(Step(script).full_scan) << script;
  }
}

TEST_F(ScannerTest, MissedEventsForceAFullScan) {
  Step(Commit("echo 1 >a"));
  const std::string flood =
      "n=$(cat /proc/sys/fs/inotify/max_queued_events); [ $n -lt 100000 ] || n=0; "
      "touch x y; yes 'x y' | head -$n | xargs -r touch -c -a -m -h; echo 2 >a";
  Step(flood);
  Step("mkdir d; echo 1 >d/f");
  EXPECT_TRUE(Step("mv d e; echo 2 >e/f").full_scan);
  Step("echo 3 >e/f");
  Step("ln a ~/outside; touch a");
  Step("echo through the link >~/outside");
  Step("cp -a $PWD $PWD.new; echo 9 >$PWD.new/a; rm -rf $PWD; mv $PWD.new $PWD");
}

TEST_F(ScannerTest, IgnoreRulesOfEverySource) {
  Step(
      "mkdir -p d/e out; for f in a.log b.tmp c.bak d.swp d/k.log d/e/x out/y; do echo $f >$f; "
      "done");
  Step(R"(printf '*.log\r\n/out/\r\n' >.gitignore)");
  Step("echo '!k.log' >d/.gitignore");
  Step("echo '*.tmp' >.git/info/exclude");
  Step("mkdir -p ~/.config/git; echo '*.bak' >~/.config/git/ignore");
  Step("echo '*.swp' >~/mine; git config --global core.excludesFile '~/mine'");
  Step("echo e >~/mine");
  Step("mkdir only; echo 1 >only/z.log");
  Step("echo 1 >only/kept");
  Step("rm .gitignore");
  Step("echo 2 >out/y");
}

TEST_F(ScannerTest, TrackedButIgnored) {
  Step(Commit("echo out >.gitignore; mkdir -p out/deep; echo 1 >out/deep/a; echo 1 >out/b"));
  Step("git add -f out/deep/a");
  Step("echo 2 >out/deep/a; echo 2 >out/deep/other");
  Step("git rm -qf --cached out/deep/a");
}

TEST_F(ScannerTest, NeverDescendsIntoAnIgnoredFolder) {
  Step("echo e2e/artifacts/ >.gitignore; mkdir -p e2e/artifacts/a; chmod 0 e2e/artifacts");
  const CheckoutSnapshot snapshot = Step("echo 1 >e2e/test");
  EXPECT_FALSE(snapshot.full_scan);
  EXPECT_THAT(snapshot.left_out, IsEmpty());
  Sh("chmod 700 e2e/artifacts");
}

TEST_F(ScannerTest, ModesAndLinks) {
  Step(Commit("echo 1 >a; echo 2 >b; chmod +x b; mkdir d; echo 3 >d/f; ln -s a l"));
  Step("chmod +x a; chmod -x b");
  ExpectRestoresExactly(Step("echo secret >~/marker; ln -s ~/marker out; ln -s nowhere dangling"));
  Step("mv d ~/d; ln -s ~/d d");
  Step("rm d a; echo 1 >d; mkdir a; echo 1 >a/f");
  Step("git config core.fileMode false; echo 4 >n; chmod +x n");
  Step("git config core.symlinks false; rm l; printf b >l");
  for (const auto& [id, content] : store_.contents) EXPECT_NE(content, "secret\n");
}

TEST_F(ScannerTest, OddNames) {
  const std::string write = R"sh(
      for n in ' a' 'b ' 'c"d' 'e\f' '*' '[g]' ':(top)h' ':!i' -j é "$(printf 'k\nl')" \
          "$(printf 'm\377')" a.b a-b a0 .gitx; do
        mkdir -p -- "./$n.d" a; printf "$1\r\n" | tee -- "./$n" "./$n.d/$n" >a/f; done)sh";
  Step("true");
  Step("set 1;" + write);
  Step(Commit("echo '* text=auto filter=up' >.gitattributes; git config filter.up.clean 'tr 2 9'"));
  ExpectRestoresExactly(Step("set 2;" + write));
}

TEST_F(ScannerTest, LineEndings) {
  const CheckoutSnapshot committed = Step(Commit(
      R"(printf 'k\r\n' >kept.c; git add kept.c; printf '*.txt text eol=crlf\n' >.gitattributes
         printf 'a\r\nb\r\n' >a.txt)"));
  EXPECT_EQ(committed.tree.Hex() + "\n", Sh("git rev-parse @^{tree}"));
  EXPECT_EQ(Step("touch a.txt").tree, committed.tree);
  ExpectRestoresExactly(Step(R"(printf 'a\r\nc\r\n' >a.txt; printf 'n\r\n' >n.txt)"));
  ExpectRestoresExactly(Step(R"(git config core.autocrlf true; git config core.safecrlf warn
                                printf 'k\r\nl\r\n' >kept.c; printf 'm\r\nn\n' >mixed.c)"));
}

TEST_F(ScannerTest, FiltersKeepTheRealBytes) {
  const CheckoutSnapshot committed = Step(Commit(R"(
      git config filter.big.clean 'sha256sum'; echo real >a.bin; echo '$Id: 1 $' >i.c
      printf '*.bin filter=big\n*.c ident\n*.w working-tree-encoding=UTF-16LE\n' >.gitattributes
      printf 'h\0i\0' >t.w)"));
  EXPECT_NE(committed.tree, committed.files_tree);
  ExpectRestoresExactly(committed);
  EXPECT_EQ(Step("touch a.bin").tree, committed.tree);
  ExpectRestoresExactly(Step(R"(echo other >a.bin; echo new >b.bin; printf 'o\0' >>t.w)"));
}

TEST_F(ScannerTest, AFailingFilterCostsOnlyItsFile) {
  Sh("git config filter.no.clean false; git config filter.no.required true");
  EXPECT_THAT(Step("echo 'b filter=no' >.gitattributes; echo 1 | tee a b c", "':!b'").left_out,
              ElementsAre(LeftOutPath{"b", Omission::kRefusedByGit}));
}

TEST_F(ScannerTest, SubmodulesAndNestedRepositories) {
  Step(
      Commit("git init -q ~/lib; (cd ~/lib; echo 1 >f; git add f; git commit -qm x);"
             "git submodule -q add ~/lib sub"));
  EXPECT_THAT(Step("echo 2 >sub/f").left_out,
              ElementsAre(LeftOutPath{"sub", Omission::kNestedRepository}));
  Step("git -C sub commit -qam y");
  Step("mkdir nested; echo 1 >nested/f");
  EXPECT_EQ(Step("git init -q nested", "':!nested'").left_out.size(), 2);
  Step("cd nested; git add f; git commit -qm x");
  Step("rm -rf nested/.git");
  const std::string outer = std::exchange(root_, root_ + "/sub");
  watching_ = nullptr;
  ExpectRestoresExactly(Step("echo 3 >f"));
  root_ = outer;
  watching_ = nullptr;
  Step("git submodule -q deinit -f sub");
  Step("rmdir sub");
}

TEST_F(ScannerTest, MergeConflictAndIntentToAdd) {
  Step(Commit("echo 0 | tee a b c"));
  Sh("git checkout -qb other; echo 1 | tee a b; git commit -qam 1; git checkout -q main");
  Step("echo 2 >a; git rm -q b; git commit -qam 2; git merge -q other || true");
  Step("rm b; echo 3 >n; touch e; git add -N n e");
}

TEST_F(ScannerTest, FilesThatGitIsToldNotToLookAt) {
  Step(Commit("echo 0 | tee a b"));
  Step(
      "git update-index --assume-unchanged a; git update-index --skip-worktree b; echo 1 | tee a "
      "b");
  Step("rm a");
  Step("git update-index --no-skip-worktree b");
}

TEST_F(ScannerTest, SparseCheckouts) {
  for (const char* how : {"--cone in", "--cone --sparse-index in", "--no-cone '/*' '!/out/'"}) {
    root_ = NewTestDirectory();
    watching_ = nullptr;
    Sh("git init -q");
    Step(Commit("mkdir -p in out/deep; echo 1 >in/a; echo 2 >out/b; echo 3 >out/deep/c"));
    store_.contents.clear();
    EXPECT_EQ(*ReadFile(Restore(Step(absl::StrCat("git sparse-checkout set ", how))) + "/out/b"),
              "2\n");
    Step("echo 4 >in/a; echo 5 >in/new");
    EXPECT_THAT(Step("mkdir out; echo 6 >out/new").left_out,
                ElementsAre(LeftOutPath{"out/new", Omission::kOutsideSparseCheckout}));
    Step("echo 7 >out/b");
  }
}

TEST_F(ScannerTest, PartialCloneFetchesNothing) {
  Sh(Commit("mkdir out; echo 1 >a; echo 2 >out/b; git config uploadpack.allowFilter true"));
  Sh("git clone -q --sparse --filter=blob:none file://$PWD ~/partial");
  root_ = home_ + "/partial";
  const std::string before = GitFolderState();
  EXPECT_THAT(Take().left_out, ElementsAre(LeftOutPath{"out/b", Omission::kOutsideSparseCheckout}));
  EXPECT_EQ(GitFolderState(), before);
}

TEST_F(ScannerTest, IndexFormats) {
  Step(Commit("mkdir d; echo 1 | tee d/aaa d/aab e; git update-index --index-version 4"));
  Step("git config core.splitIndex true; git update-index --split-index; echo 2 >e; git add e");
  Step("git rm -q d/aaa; echo 3 >n");
  Step("git config feature.manyFiles true; git status >/dev/null; echo 4 >n");
  Step("rm .git/index");
}

TEST_F(ScannerTest, LinkedWorktree) {
  Sh(Commit("echo 1 >a; echo '*.x' >.git/info/exclude") + "; git worktree add -q ~/linked");
  root_ = home_ + "/linked";
  EXPECT_EQ(Step("echo 2 | tee b b.x").branch, "linked");
}

TEST_F(ScannerTest, Sha256) {
  Sh("rm -rf .git; git init -q --object-format=sha256");
  Step(Commit("mkdir d; echo 1 >d/a; echo '* text' >.gitattributes"));
  Step("git update-index --split-index --skip-worktree d/a; rm -r d");
  EXPECT_EQ(Step(R"(printf 'x\r\n' >b)").tree.size(), kSha256Size);
}

TEST_F(ScannerTest, LeavesLocksAloneAndRunsNoHook) {
  Step(Commit("echo '* text' >.gitattributes"));
  Sh(R"(printf '#!/bin/sh\ntouch ~/ran\n' >.git/hooks/post-index-change; chmod +x .git/hooks/*
        git config core.fsmonitor .git/hooks/post-index-change; echo 1 >a; touch .git/index.lock)");
  const std::string before = GitFolderState();
  EXPECT_EQ(Take().files, 2);
  EXPECT_EQ(GitFolderState(), before);
  EXPECT_FALSE(Exists(home_ + "/ran"));
}

TEST_F(ScannerTest, NeverGetsInTheWayOfACommitLoop) {
  auto loop = Subprocess::Start(
      {{"sh", "-ec",
        "for i in $(seq 25); do echo $i >f$((i%3)); git add -A; git commit -qm x; done"},
       root_},
      {});
  const auto scanner = NewScanner(true);
  std::optional<int> exit_code;
  while (!(exit_code = loop->Wait(absl::Now()))) ABSL_ASSERT_OK(scanner->Take());
  EXPECT_EQ(exit_code, 0);
  EXPECT_EQ(scanner->Take()->tree.Hex(), TreeOfGit());
}

TEST_F(ScannerTest, OutlivesTheRepository) {
  const CheckoutSnapshot snapshot = Step(Commit("echo 1 >a"));
  Sh("rm -rf .git a");
  EXPECT_EQ(*ReadFile(Restore(snapshot) + "/a"), "1\n");
}

TEST_F(ScannerTest, KeepsWhatChangedEvenIfItChangesAgain) {
  Sh(Commit("echo 1 | tee a b") + "; echo 2 >a");
  const auto snapshot = NewScanner(false)->Take();
  Sh("echo 3 | tee a b");
  ABSL_ASSERT_OK(CopyTree(snapshot->tree, *snapshot->objects, store_));
  EXPECT_EQ(Shell(Restore(*snapshot), "cat a b"), "2\n1\n");
}

TEST_F(ScannerTest, KeepsALargeFileThatIsStillBeingWritten) {
  Sh("truncate -s 20M log");
  const auto snapshot = NewScanner(false)->Take();
  Sh("echo more >>log");
  ABSL_EXPECT_OK(CopyTree(snapshot->tree, *snapshot->objects, store_));
}

TEST_F(ScannerTest, LeavesOutHugeFilesUnread) {
  Step(Commit("echo 1 >a"));
  Sh("truncate -s 10G huge; truncate -s 104857601 a; echo 1 >b");
  const CheckoutSnapshot snapshot = Take();
  EXPECT_THAT(snapshot.left_out, ElementsAre(LeftOutPath{"a", Omission::kTooLarge},
                                             LeftOutPath{"huge", Omission::kTooLarge}));
  EXPECT_THAT(Changed({}, snapshot.tree), ElementsAre("b"));
  EXPECT_THAT(Step("rm huge a").left_out, IsEmpty());
}

TEST_F(ScannerTest, LeavesOutTheHeaviestUntrackedFolders) {
  budget_ = {.untracked_files = 10, .untracked_bytes = 1000};
  Step(Commit("mkdir src; echo 1 >src/a"));
  const CheckoutSnapshot snapshot = Step(
      "mkdir -p src/data/x new; (cd src/data/x; touch $(seq 20)); echo 1 | tee src/b new/c;"
      "head -c 2000 /dev/zero >dump",
      "':!src/data' ':!dump'");
  EXPECT_THAT(snapshot.left_out, ElementsAre(LeftOutPath{"dump", Omission::kOverBudget},
                                             LeftOutPath{"src/data", Omission::kOverBudget}));
  EXPECT_THAT(Step("rm dump src/data/x/1* src/data/x/2*").left_out, IsEmpty());
}

TEST_F(ScannerTest, GivesUpAtTheTimeLimit) {
  Sh("echo 1 >a");
  const auto scanner = CheckoutScanner::Create(
      *FindCheckout(root_), {.scratch = home_ + "/scratch", .time_limit = absl::ZeroDuration()});
  EXPECT_THAT((*scanner)->Take(), IsRefused("snapshot_timed_out"));
}

TEST_F(ScannerTest, NamesWhatItCannotRead) {
  if (RunningAsRoot()) GTEST_SKIP() << "root can read everything";
  EXPECT_THAT(Step("echo 1 | tee a b; chmod 0 a").left_out,
              ElementsAre(LeftOutPath{"a", Omission::kUnreadable}));
}

TEST_F(ScannerTest, NothingOfAnExcludedFolder) {
  Step(Commit("mkdir acme acme2; echo 1 | tee acme/a acme2/b"));
  const TakeOptions options{.excluded = {root_ + "/acme"}};
  EXPECT_THAT(Changed({}, Take(options).tree), ElementsAre("acme2/b"));
  Sh("echo 2 >acme/new; truncate -s 1G acme/huge");
  const CheckoutSnapshot snapshot = Take(options);
  EXPECT_THAT(Changed({}, snapshot.tree), ElementsAre("acme2/b"));
  EXPECT_THAT(snapshot.left_out, IsEmpty());
  EXPECT_EQ(Take({.excluded = {std::string(Dirname(root_))}}).files, 0);
}

TEST_F(ScannerTest, ALateSnapshotGoesBackInTime) {
  Sh(Commit("mkdir d; echo 1 | tee early edited d/gone") + "; echo 2 >early");
  const std::string expected = TreeOfGit();
  const absl::Time start = Stat(root_ + "/early")->modified;
  Sh("until touch ~/now && [ ~/now -nt early ]; do :; done; echo 3 | tee edited new; rm d/gone");
  const ObjectId before = Take({.as_of = start}).tree;
  EXPECT_EQ(before.Hex(), expected);
  EXPECT_THAT(Changed(before, Step("true").tree), ElementsAre("d/gone", "edited", "new"));
  EXPECT_EQ(Take({.as_of = start}).tree, before);
  const ObjectId after = Step("true").tree;
  Sh("echo 4 >edited");
  EXPECT_EQ(Take({.written = {"edited", "new"}}).tree, after);
}

TEST_F(ScannerTest, AgreesWithGitThroughRandomWork) {
  const std::vector<std::string> paths = {"a",   "b.o", "a/b",   "a/b/c",
                                          "a.b", "d/a", "d/e.o", "d/e/f"};
  const std::vector<std::string> actions = {"mkdir -p $(dirname @); echo # >@",
                                            "mkdir -p $(dirname @); printf '#\\r\\n' >@",
                                            "rm -rf @",
                                            "mkdir -p @",
                                            "chmod +x @",
                                            "ln -s ../d @",
                                            "mv @ %",
                                            "git add -f @",
                                            "git rm -rqf --cached @",
                                            "git add -A; git commit -qm x",
                                            "git stash -q",
                                            "git reset -q --hard",
                                            "echo '*.o' >$(dirname @)/.gitignore",
                                            "echo e/ >.gitignore",
                                            "echo '* text' >$(dirname @)/.gitattributes"};
  std::mt19937 random(7);
  const auto pick = [&](const auto& from) { return from[random() % from.size()]; };
  for (int step = 0; step < 60 && !HasFailure(); ++step) {
    std::string script;
    for (int i = 0; i < 4; ++i) {
      absl::StrAppend(&script, "(",
                      absl::StrReplaceAll(
                          pick(actions),
                          {{"@", pick(paths)}, {"%", pick(paths)}, {"#", absl::StrCat(step, i)}}),
                      ") 2>/dev/null || true\n");
    }
    Step(script);
  }
}

}  // namespace
}  // namespace yoke
