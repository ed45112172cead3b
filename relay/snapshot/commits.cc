#include "relay/snapshot/commits.h"

#include <fcntl.h>
#include <unistd.h>

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/id.h"
#include "base/refusal.h"
#include "relay/snapshot/scratch.h"

namespace yoke {
namespace {

constexpr size_t kPieceBytes = size_t{8} << 20;
constexpr absl::Duration kPackTimeLimit = absl::Minutes(20);
constexpr std::string_view kShallow = "shallow";

Command OfflineGit(const std::string& directory, const std::vector<std::string>& args) {
  Command command = GitCommand(directory, args);
  (*command.environment)["GIT_NO_LAZY_FETCH"] = "1";
  (*command.environment)["GIT_ALLOW_PROTOCOL"] = "none";
  return command;
}

// A file without a name, for a program's input or output that may not fit in memory.
absl::StatusOr<Fd> NewUnnamedFile(const std::string& folder) {
  const std::string path = JoinPath(folder, "tmp_yoke_" + RandomHex(6));
  ABSL_ASSIGN_OR_RETURN(Fd file, OpenFile(path, O_RDWR | O_CREAT | O_EXCL));
  ABSL_RETURN_IF_ERROR(RemoveTree(path));
  return file;
}

absl::Status RunOnFiles(const Command& command, const Fd& input, int output,
                        const std::string& folder) {
  ABSL_ASSIGN_OR_RETURN(const Fd errors, NewUnnamedFile(folder));
  lseek(input.get(), 0, SEEK_SET);
  ABSL_ASSIGN_OR_RETURN(Subprocess git,
                        Subprocess::Start(command, {input.get(), output, errors.get()}));
  if (git.Wait(absl::Now() + kPackTimeLimit) == 0) return absl::OkStatus();
  return Refusal("commits_not_copied",
                 absl::StrCat("Git could not copy the commits: ",
                              ReadAt(errors.get(), "git's errors", 0, 1000).value_or("")),
                 "Run `git fetch` and `git fsck` in the repository, and try again.");
}

absl::StatusOr<Checkout> CheckoutAt(const std::string& directory) {
  if (auto checkout = FindCheckout(directory)) return *std::move(checkout);
  return Refusal("not_a_repository", absl::StrCat(directory, " is not in a git repository."),
                 "Run it in a clone of the repository.");
}

absl::Status Put(ObjectSink& sink, const ObjectRef& object, std::string_view content) {
  ABSL_ASSIGN_OR_RETURN(const auto lacking, sink.Lacking({&object.id, 1}));
  return lacking.empty() ? absl::OkStatus() : sink.Write(object, content);
}

// Writes through git, so that the repository's own settings apply to what it gains.
class RepositorySink : public ObjectSink {
 public:
  RepositorySink(std::string directory, Fd blobs)
      : directory_(std::move(directory)), blobs_(std::move(blobs)) {}

  absl::StatusOr<absl::flat_hash_set<ObjectId>> Lacking(std::span<const ObjectId> ids) override {
    std::string input;
    for (const ObjectId& id : ids) absl::StrAppend(&input, id.Hex(), "\n");
    ABSL_ASSIGN_OR_RETURN(
        const std::string output,
        RunForOutput(OfflineGit(directory_, {"cat-file", "--batch-check=."}), {.input = input}));
    absl::flat_hash_set<ObjectId> lacking;
    for (const std::string_view line : absl::StrSplit(output, '\n')) {
      if (line.ends_with(" missing"))
        lacking.insert(ObjectId::FromHex(line.substr(0, line.find(' '))));
    }
    return lacking;
  }

  absl::Status Write(const ObjectRef& object, std::string_view content) override {
    if (!object.is_tree) {
      return WriteAll(blobs_.get(), directory_,
                      absl::StrCat("blob\ndata ", content.size(), "\n", content, "\n"));
    }
    ABSL_ASSIGN_OR_RETURN(const auto entries, ParseTree(content, object.id.size()));
    for (const auto& [mode, name, id] : entries) {
      if (!IsSafeName(name)) return DamagedSnapshot(absl::StrCat("it holds the name ", name));
      const char* type = mode == kTreeMode ? "tree" : mode == kGitlinkMode ? "commit" : "blob";
      absl::StrAppendFormat(&trees_, "%06o %s %s\t%s%c", mode, type, id.Hex(), name, '\0');
    }
    trees_.push_back('\0');
    return absl::OkStatus();
  }

  absl::Status Flush() override {
    ABSL_ASSIGN_OR_RETURN(const Checkout checkout, CheckoutAt(directory_));
    ABSL_RETURN_IF_ERROR(RunOnFiles(OfflineGit(directory_, {"fast-import", "--quiet"}), blobs_,
                                    Streams::kNull, JoinPath(checkout.common_dir, "objects")));
    return RunForOutput(OfflineGit(directory_, {"mktree", "-z", "--batch"}), {.input = trees_})
        .status();
  }

 private:
  std::string directory_;
  Fd blobs_;
  std::string trees_;
};

}  // namespace

absl::StatusOr<ObjectId> StoreCommits(const Checkout& checkout, const ObjectId& head,
                                      CommitRange range, const std::string& scratch,
                                      ObjectSink& sink) {
  std::string revisions = head.Hex() + "\n";
  if (range == CommitRange::kUnpushed) {
    ABSL_ASSIGN_OR_RETURN(const std::string pushed,
                          Git(checkout.root, {"rev-parse", "--not", "--remotes"}));
    if (!pushed.empty()) absl::StrAppend(&revisions, pushed, "\n");
  }
  ABSL_ASSIGN_OR_RETURN(const auto folder, ScratchFolder::Create(scratch));
  ABSL_ASSIGN_OR_RETURN(const Fd input, NewUnnamedFile(folder->Path("")));
  ABSL_ASSIGN_OR_RETURN(const Fd pack, NewUnnamedFile(folder->Path("")));
  ABSL_RETURN_IF_ERROR(WriteAll(input.get(), scratch, revisions));
  ABSL_RETURN_IF_ERROR(RunOnFiles(OfflineGit(checkout.root, {"pack-objects", "--revs", "--stdout",
                                                             "--delta-base-offset", "-q"}),
                                  input, pack.get(), folder->Path("")));
  std::string tree;
  const auto add = [&](std::string_view name, std::string_view content) {
    const ObjectId id = HashObject(false, content, head.size());
    AppendTreeEntry({kFileMode, name, id}, tree);
    return Put(sink, {id}, content);
  };
  for (size_t number = 0;; ++number) {
    ABSL_ASSIGN_OR_RETURN(const std::string piece,
                          ReadAt(pack.get(), scratch, number * kPieceBytes, kPieceBytes));
    if (piece.empty()) break;
    ABSL_RETURN_IF_ERROR(add(absl::StrFormat("%06d", number), piece));
  }
  const auto shallow = ReadFile(JoinPath(checkout.common_dir, kShallow));
  if (shallow.ok() && range == CommitRange::kAll) ABSL_RETURN_IF_ERROR(add(kShallow, *shallow));
  const ObjectId id = HashObject(true, tree, head.size());
  ABSL_RETURN_IF_ERROR(Put(sink, {id, true}, tree));
  ABSL_RETURN_IF_ERROR(sink.Flush());
  return id;
}

absl::Status AddCommits(ObjectSource& source, const ObjectId& stored, const ObjectId& head,
                        const std::string& directory) {
  ABSL_ASSIGN_OR_RETURN(const Checkout checkout, CheckoutAt(directory));
  const std::string objects = JoinPath(checkout.common_dir, "objects");
  ABSL_ASSIGN_OR_RETURN(const std::string listing, source.ReadOne({stored, true}));
  ABSL_ASSIGN_OR_RETURN(const auto entries, ParseTree(listing, stored.size()));
  ABSL_ASSIGN_OR_RETURN(const Fd pack, NewUnnamedFile(objects));
  std::string shallow;
  for (const TreeEntry& entry : entries) {
    ABSL_ASSIGN_OR_RETURN(std::string piece, source.ReadOne({entry.id}));
    if (entry.name == kShallow) {
      shallow = std::move(piece);
    } else {
      ABSL_RETURN_IF_ERROR(WriteAll(pack.get(), objects, piece));
    }
  }
  ABSL_RETURN_IF_ERROR(
      RunOnFiles(OfflineGit(directory, {"index-pack", "--stdin"}), pack, Streams::kNull, objects));
  // Only a repository with no history of its own is made shallow.
  if (!shallow.empty() && Git(directory, {"for-each-ref", "--count=1"}).value_or("?").empty()) {
    ABSL_RETURN_IF_ERROR(
        WriteFileAtomically(JoinPath(checkout.common_dir, kShallow), shallow, 0644));
  }
  if (RunForOutput(
          OfflineGit(directory, {"rev-list", "--quiet", "--objects", head.Hex(), "--not", "--all"}))
          .ok()) {
    return absl::OkStatus();
  }
  return Refusal("commits_missing",
                 absl::StrCat("This repository lacks commits that ", head.Hex(), " builds on."),
                 "Run `git fetch` in it, and try again.");
}

absl::StatusOr<ObjectId> CommitTree(ObjectSource& source, const ObjectId& tree,
                                    const ObjectId& parent, const std::string& message,
                                    const std::string& directory) {
  ABSL_ASSIGN_OR_RETURN(const Checkout checkout, CheckoutAt(directory));
  ABSL_ASSIGN_OR_RETURN(Fd blobs, NewUnnamedFile(JoinPath(checkout.common_dir, "objects")));
  RepositorySink sink(directory, std::move(blobs));
  ABSL_RETURN_IF_ERROR(CopyTree(tree, source, sink));
  Command command = OfflineGit(directory, {"commit-tree", "--no-gpg-sign", tree.Hex()});
  if (!parent.empty()) command.argv.insert(command.argv.end(), {"-p", parent.Hex()});
  if (!Git(directory, {"var", "GIT_COMMITTER_IDENT"}).ok()) {
    command.argv.insert(command.argv.begin() + 1,
                        {"-c", "user.name=Yield", "-c", "user.email=yield@localhost"});
  }
  ABSL_ASSIGN_OR_RETURN(const std::string id, RunForOutput(command, {.input = message}));
  return ObjectId::FromHex(id.substr(0, id.find('\n')));
}

}  // namespace yoke
