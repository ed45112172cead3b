#include "relay/snapshot/repository.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "relay/snapshot/tree.h"

namespace yoke {
namespace {

// Git compares every file with every path that it is given.
constexpr size_t kMaxPathspecs = 256;
constexpr size_t kMaxIndexBytes = size_t{512} << 20;

std::string JoinWithZeros(std::span<const std::string> paths, std::string_view prefix = "") {
  std::string joined;
  for (const std::string& path : paths) joined.append(prefix).append(path).push_back('\0');
  return joined;
}

std::vector<std::string> DifferingPaths(std::span<const IndexEntry> a,
                                        std::span<const IndexEntry> b) {
  std::vector<std::string> paths;
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const int order = i == a.size() ? 1 : j == b.size() ? -1 : a[i].path.compare(b[j].path);
    if (order != 0 || a[i] != b[j]) paths.push_back(order < 0 ? a[i].path : b[j].path);
    if (order <= 0) ++i;
    if (order >= 0) ++j;
  }
  return paths;
}

}  // namespace

Command Repository::PrivateGit(const std::vector<std::string>& args,
                               const std::string& index) const {
  std::vector<std::string> words;
  for (const char* setting :
       {"core.hooksPath=/dev/null", "core.fsmonitor=", "core.untrackedCache=false",
        "core.splitIndex=false", "index.sparse=false", "core.safecrlf=false"}) {
    words.insert(words.end(), {"-c", setting});
  }
  words.insert(words.end(), {"-c", "lfs.storage=" + scratch_->Path("lfs")});
  words.insert(words.end(), args.begin(), args.end());
  Command command = GitCommand(checkout_.root, words);
  Environment& environment = *command.environment;
  std::erase_if(environment, [](const auto& pair) { return pair.first.ends_with("_PATHSPECS"); });
  environment["GIT_INDEX_FILE"] = index;
  environment["GIT_WORK_TREE"] = checkout_.root;
  environment["GIT_NO_LAZY_FETCH"] = "1";
  environment["GIT_ALLOW_PROTOCOL"] = "none";
  return command;
}

RunOptions Repository::Input(std::string_view input) const {
  return {.input = input, .timeout = deadline_ - absl::Now()};
}

absl::StatusOr<std::vector<std::string>> Repository::Refresh(absl::Time deadline) {
  deadline_ = deadline;
  ABSL_ASSIGN_OR_RETURN(settings_, ReadGitSettings(checkout_));
  const std::string path = JoinPath(checkout_.git_dir, "index");
  const absl::StatusOr<Fd> file = OpenFile(path, O_RDONLY);
  if (!file.ok() && !absl::IsNotFound(file.status())) return file.status();
  const bool first = index_path_.empty();
  std::vector<IndexEntry> entries;
  struct stat status = {};
  std::string checksum;
  if (file.ok()) {
    if (fstat(file->get(), &status) != 0) return SystemError(errno, "read", path);
    const off_t tail = std::max<off_t>(0, status.st_size - static_cast<off_t>(kSha1Size));
    ABSL_ASSIGN_OR_RETURN(checksum, ReadAt(file->get(), path, tail, kSha1Size));
    if (FileStamp::Of(status) == index_stamp_ && checksum == index_checksum_) {
      return std::vector<std::string>();
    }
  }
  index_path_ = path;
  if (file.ok()) {
    ABSL_ASSIGN_OR_RETURN(const std::string bytes, ReadAll(file->get(), path, kMaxIndexBytes));
    auto parsed = ParseIndex(bytes, settings_.id_size);
    if (absl::IsUnimplemented(parsed.status())) parsed = ReadSplitIndex(bytes);
    ABSL_ASSIGN_OR_RETURN(entries, std::move(parsed));
    ABSL_RETURN_IF_ERROR(ExpandSparseFolders(entries));
  }
  index_checksum_ = std::move(checksum);
  index_stamp_ = FileStamp::Of(status);
  index_.swap(entries);
  return first ? std::vector<std::string>() : DifferingPaths(entries, index_);
}

// Git would do this too, but writes to the repository's objects when it does.
absl::Status Repository::ExpandSparseFolders(std::vector<IndexEntry>& entries) {
  std::vector<ObjectRef> level;
  std::erase_if(entries, [&](const IndexEntry& entry) {
    if (entry.mode == kTreeMode) level.push_back({entry.id, true, entry.path});
    return entry.mode == kTreeMode;
  });
  if (level.empty()) return absl::OkStatus();
  WalkBudget budget;
  const auto expand = [&](const ObjectRef& folder, const std::string& content) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const auto children, ParseTree(content, settings_.id_size));
    for (const auto& [mode, name, id] : children) {
      std::string path = JoinPath(folder.path, name);
      ABSL_RETURN_IF_ERROR(budget.Spend(path));
      if (mode == kTreeMode) {
        level.push_back({id, true, std::move(path)});
      } else {
        entries.push_back({.path = std::move(path), .id = id, .mode = mode, .skip_worktree = true});
      }
    }
    return absl::OkStatus();
  };
  while (!level.empty()) ABSL_RETURN_IF_ERROR(objects().Read(std::exchange(level, {}), expand));
  std::ranges::sort(entries, {}, &IndexEntry::path);
  index_path_ = scratch_->Path("expanded-index");
  return WriteScratchFile(index_path_, FormatIndex(entries, settings_.id_size));
}

// Git joins the parts. Even reading them touches the shared one, so it works on copies.
absl::StatusOr<std::vector<IndexEntry>> Repository::ReadSplitIndex(std::string_view bytes) {
  ABSL_ASSIGN_OR_RETURN(Command command,
                        scratch_->NeutralGit(settings_.id_size, {"update-index", "--no-split-index",
                                                                 "--force-write-index"}));
  const std::string folder = scratch_->Path(ScratchFolder::GitFolder(settings_.id_size));
  std::vector<std::string> copies;
  const absl::Cleanup remove = [&] {
    for (const std::string& copy : copies) RemoveTree(copy).IgnoreError();
  };
  ABSL_ASSIGN_OR_RETURN(const auto names, ListDirectory(checkout_.git_dir));
  for (const std::string& name : names) {
    // A split index holds the id of its shared part.
    const ObjectId id = ObjectId::FromHex(absl::StripPrefix(name, "sharedindex."));
    if (id.empty() || bytes.find(id.bytes()) == std::string_view::npos) continue;
    ABSL_ASSIGN_OR_RETURN(const auto shared,
                          ReadFile(JoinPath(checkout_.git_dir, name), kMaxIndexBytes));
    ABSL_RETURN_IF_ERROR(WriteScratchFile(copies.emplace_back(JoinPath(folder, name)), shared));
  }
  index_path_ = JoinPath(folder, "index");
  ABSL_RETURN_IF_ERROR(RemoveTree(index_path_ + ".lock"));
  ABSL_RETURN_IF_ERROR(WriteScratchFile(index_path_, bytes));
  ABSL_RETURN_IF_ERROR(RunForOutput(command, Input("")).status());
  ABSL_ASSIGN_OR_RETURN(const std::string plain, ReadFile(index_path_, kMaxIndexBytes));
  return ParseIndex(plain, settings_.id_size);
}

absl::StatusOr<std::vector<std::string>> Repository::Untracked(
    std::span<const std::string> paths) const {
  std::vector<std::string> args = {"--literal-pathspecs", "ls-files", "-z", "--others",
                                   "--exclude-standard",  "--"};
  if (paths.size() <= kMaxPathspecs) args.insert(args.end(), paths.begin(), paths.end());
  ABSL_ASSIGN_OR_RETURN(const auto output, RunForOutput(PrivateGit(args, index_path_), Input("")));
  std::vector<std::string> untracked;
  for (const std::string_view path : absl::StrSplit(output, '\0', absl::SkipEmpty())) {
    untracked.emplace_back(absl::StripSuffix(path, "/"));
  }
  return untracked;
}

absl::StatusOr<absl::flat_hash_set<std::string>> Repository::Ignored(
    std::span<const std::string> paths) const {
  absl::flat_hash_set<std::string> ignored;
  if (paths.empty()) return ignored;
  // The prefix keeps a leading colon from being read as magic.
  ABSL_ASSIGN_OR_RETURN(
      const RunResult result,
      Run(PrivateGit({"check-ignore", "--no-index", "--stdin", "-z"}, index_path_),
          Input(JoinWithZeros(paths, "./"))));
  if (result.exit_code > 1) return absl::AbortedError(result.err);
  for (const std::string_view path : absl::StrSplit(result.out, '\0', absl::SkipEmpty())) {
    ignored.emplace(absl::StripPrefix(path, "./"));
  }
  return ignored;
}

// An index of only what git needs to treat `paths` as it would with the user's.
absl::Status Repository::WriteOwnIndex(std::span<const std::string> paths) const {
  std::vector<const IndexEntry*> entries;
  absl::flat_hash_set<std::string_view> folders;
  for (const std::string& path : paths) {
    if (const IndexEntry* entry = FindIndexEntry(index_, path)) entries.push_back(entry);
    for (auto folder = Dirname(path); folders.insert(folder).second; folder = Dirname(folder)) {
      const IndexEntry* attributes =
          FindIndexEntry(index_, JoinPath(folder == "." ? "" : folder, ".gitattributes"));
      if (attributes != nullptr && attributes->skip_worktree) entries.push_back(attributes);
    }
  }
  std::ranges::sort(entries);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  std::vector<IndexEntry> plain;
  plain.reserve(entries.size());
  for (const IndexEntry* entry : entries) {
    plain.push_back({entry->path, entry->id, entry->mode, entry->stamp});
  }
  const std::string path = scratch_->Path("index");
  ABSL_RETURN_IF_ERROR(RemoveTree(path + ".lock"));
  ABSL_RETURN_IF_ERROR(WriteScratchFile(path, FormatIndex(plain, settings_.id_size)));
  // Git distrusts the stamps of files that are as new as the index.
  const timespec time = {index_stamp_.modified_seconds, index_stamp_.modified_nanoseconds};
  const timespec times[] = {time, time};
  if (utimensat(AT_FDCWD, path.c_str(), times, 0) != 0) return SystemError(errno, "date", path);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<IndexEntry>> Repository::ReadOwnIndex() const {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(scratch_->Path("index"), kMaxIndexBytes));
  return ParseIndex(bytes, settings_.id_size);
}

absl::StatusOr<absl::flat_hash_set<std::string>> Repository::InsideSparseCheckout(
    std::span<const std::string> paths) const {
  absl::flat_hash_set<std::string> inside;
  Command command = PrivateGit({"--literal-pathspecs", "add", "--intent-to-add", "--force",
                                "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul"},
                               scratch_->Path("index"));
  const std::string objects = scratch_->Path("objects");
  ABSL_RETURN_IF_ERROR(MakeDirectories(objects));
  (*command.environment)["GIT_OBJECT_DIRECTORY"] = objects;
  for (size_t at = 0; at < paths.size(); at += kMaxPathspecs) {
    const auto batch = paths.subspan(at, std::min(kMaxPathspecs, paths.size() - at));
    ABSL_RETURN_IF_ERROR(WriteOwnIndex({}));
    ABSL_ASSIGN_OR_RETURN(const RunResult result, Run(command, Input(JoinWithZeros(batch))));
    if (result.exit_code > 1) return absl::AbortedError(result.err);
    ABSL_ASSIGN_OR_RETURN(auto entries, ReadOwnIndex());
    for (IndexEntry& entry : entries) inside.insert(std::move(entry.path));
  }
  return inside;
}

absl::StatusOr<Repository::Blobs> Repository::Convert(std::span<const std::string> paths) const {
  Blobs blobs;
  if (paths.empty()) return blobs;
  const absl::Cleanup remove = [&] { RemoveTree(scratch_->Path("lfs")).IgnoreError(); };
  ABSL_RETURN_IF_ERROR(WriteOwnIndex(paths));
  ABSL_ASSIGN_OR_RETURN(const RunResult result,
                        Run(PrivateGit({"-c", "core.sparseCheckout=false", "update-index", "--add",
                                        "--remove", "--replace", "--info-only", "-z", "--stdin"},
                                       scratch_->Path("index")),
                            Input(JoinWithZeros(paths))));
  if (result.exit_code == 0) {
    ABSL_ASSIGN_OR_RETURN(auto entries, ReadOwnIndex());
    for (IndexEntry& entry : entries) blobs.emplace(std::move(entry.path), entry.id);
  } else if (paths.size() > 1) {
    ABSL_ASSIGN_OR_RETURN(blobs, Convert(paths.first(paths.size() / 2)));
    ABSL_ASSIGN_OR_RETURN(Blobs rest, Convert(paths.subspan(paths.size() / 2)));
    blobs.merge(rest);
  }
  return blobs;
}

absl::Status Repository::ReadConverted(std::span<const std::string> paths,
                                       ObjectSource::Receiver receive) const {
  const std::string objects = scratch_->Path("objects");
  for (size_t at = 0; at < paths.size(); at += kMaxPathspecs) {
    const auto batch = paths.subspan(at, std::min(kMaxPathspecs, paths.size() - at));
    const absl::Cleanup remove = [&] {
      RemoveTree(objects).IgnoreError();
      RemoveTree(scratch_->Path("lfs")).IgnoreError();
    };
    ABSL_RETURN_IF_ERROR(MakeDirectories(objects));
    Command command = PrivateGit({"hash-object", "-w", "--"}, index_path_);
    command.argv.insert(command.argv.end(), batch.begin(), batch.end());
    (*command.environment)["GIT_OBJECT_DIRECTORY"] = objects;
    ABSL_ASSIGN_OR_RETURN(const std::string output, RunForOutput(command, Input("")));
    std::vector<ObjectRef> blobs;
    for (const std::string_view id : absl::StrSplit(output, '\n', absl::SkipEmpty())) {
      if (blobs.size() == batch.size()) break;
      blobs.push_back({ObjectId::FromHex(id), false, batch[blobs.size()]});
    }
    ABSL_RETURN_IF_ERROR(GitObjects(scratch_, objects).Read(blobs, receive));
  }
  return absl::OkStatus();
}

}  // namespace yoke
