#include "relay/snapshot/scan.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "relay/snapshot/checkout_objects.h"
#include "relay/snapshot/tree.h"

namespace yoke {
namespace {

// A file that has just changed may change again before it is copied, so it gets more room.
constexpr size_t kMaxBusyBytes = size_t{128} << 20;
constexpr int64_t kBusySeconds = 60;

// A file can change again without changing its stamp while the file system's clock stands still.
constexpr int64_t kCoarsestClockSeconds = 2;

uint64_t HashStamp(const FileStamp& stamp) {
  return absl::HashOf(std::string_view(reinterpret_cast<const char*>(&stamp), sizeof stamp));
}

uint32_t ModeToStage(mode_t found, const IndexEntry* entry, const GitSettings& settings) {
  if (S_ISLNK(found)) return kSymlinkMode;
  const uint32_t indexed = entry != nullptr ? entry->mode : 0;
  if (!settings.symlinks && indexed == kSymlinkMode) return kSymlinkMode;
  if (!settings.file_mode) return IsFileMode(indexed) ? indexed : kFileMode;
  return (found & S_IXUSR) != 0 ? kExecutableMode : kFileMode;
}

bool IsSafePath(std::string_view path) {
  for (const std::string_view name : absl::StrSplit(path, '/')) {
    if (!IsSafeName(name)) return false;
  }
  return path.size() <= kMaxSnapshotPathBytes;
}

ScannedFile AsIndexed(const IndexEntry& entry) {
  return {.mode = entry.mode, .id = entry.id, .own_id = entry.id};
}

}  // namespace

Scan::Scan(const Repository& repository, const SnapshotBudget& budget, ScanState& state)
    : repository_(repository),
      budget_(budget),
      state_(state),
      root_(open(repository.checkout().root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)),
      started_seconds_(absl::ToUnixSeconds(absl::Now())) {}

Scan::Folder Scan::FolderOf(std::string_view path) {
  const std::string_view name = path.substr(0, absl::StrContains(path, '/') ? path.rfind('/') : 0);
  if (const auto known = folders_.find(name); known != folders_.end()) return known->second;
  const GitSettings& settings = repository_.settings();
  Folder folder{.converts = settings.converts, .rules = settings.fingerprint};
  if (!name.empty()) folder = FolderOf(name);
  if (struct stat status = {}; !name.empty() && folder.exists) {
    if (fstatat(root_.get(), std::string(name).c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) {
      folder.exists = S_ISDIR(status.st_mode);
      folder.blocked = !folder.exists;
    } else {
      folder.exists = errno != ENOENT;
    }
  }
  if (folder.exists) {
    const std::string file = JoinPath(name, ".gitattributes");
    const IndexEntry* indexed = FindIndexEntry(repository_.index(), file);
    const auto attributes = ReadFileOrLink(JoinPath(repository_.checkout().root, file));
    folder.converts |= attributes ? AttributesMayConvert(*attributes) : indexed != nullptr;
    folder.rules = absl::HashOf(folder.rules, attributes, indexed ? indexed->id : ObjectId());
  }
  return folders_[name] = folder;
}

void Scan::Set(std::string_view path, const std::optional<ScannedFile>& file) {
  std::optional<ScannedFile> old = state_.table.Set(path, file);
  if (!state_.scanned) {
    const IndexEntry* entry = FindIndexEntry(repository_.index(), path);
    old = entry != nullptr ? std::optional(AsIndexed(*entry)) : std::nullopt;
  }
  const bool same = old && file ? old->id == file->id && old->mode == file->mode : !old && !file;
  if (!same) state_.replaced.try_emplace(std::string(path), old);
}

void Scan::Drop(std::string_view path) {
  state_.left_out.erase(path);
  state_.unwatchable.erase(path);
  Set(path, std::nullopt);
}

void Scan::LeaveOut(std::string_view path, Omission reason) {
  state_.table.Set(path, std::nullopt);
  state_.left_out[std::string(path)] = reason;
}

void Scan::KeepIndexed(const IndexEntry& entry) {
  const ScannedFile* known = state_.table.Find(entry.path);
  if (entry.mode == kGitlinkMode || (known != nullptr && known->SameVersion(AsIndexed(entry)))) {
    Set(entry.path, AsIndexed(entry));
  } else {
    indexed_.push_back(&entry);
  }
}

void Scan::Look(const std::string& path, const IndexEntry* entry) {
  state_.left_out.erase(path);
  state_.unwatchable.erase(path);
  if (!IsSafePath(path)) return LeaveOut(path, Omission::kRefusedByGit);
  const GitSettings& settings = repository_.settings();
  const Folder folder = FolderOf(path);
  struct stat status = {};
  int error = ENOENT;
  if (folder.exists) {
    error = fstatat(root_.get(), path.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 ? 0 : errno;
  }
  // In a sparse checkout, git stops skipping a file that is there after all.
  if (entry != nullptr &&
      (entry->assume_unchanged || (entry->skip_worktree && (error != 0 || !settings.sparse)))) {
    const bool displaced =
        folder.blocked || (S_ISDIR(status.st_mode) && entry->mode != kGitlinkMode);
    return displaced ? Drop(path) : KeepIndexed(*entry);
  }
  if (error == ENOENT || error == ENOTDIR) return Drop(path);
  if (error != 0) return LeaveOut(path, Omission::kUnreadable);
  if (S_ISDIR(status.st_mode)) return LookAtFolder(path, entry);
  if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) {
    return entry != nullptr ? LeaveOut(path, Omission::kRefusedByGit) : Drop(path);
  }
  if (status.st_nlink > 1) state_.unwatchable.emplace(path);
  if (static_cast<uint64_t>(status.st_size) > budget_.file_bytes) {
    return LeaveOut(path, Omission::kTooLarge);
  }
  const FileStamp stamp = FileStamp::Of(status);
  const uint32_t mode = ModeToStage(status.st_mode, entry, settings);
  uint64_t basis = absl::HashOf(HashStamp(stamp), folder.rules, mode);
  if (entry != nullptr) basis = absl::HashOf(basis, entry->id, HashStamp(entry->stamp));
  const ScannedFile* known = state_.table.Find(path);
  if (known != nullptr && known->basis == basis) return;
  if (status.st_ctim.tv_sec + kCoarsestClockSeconds >= started_seconds_) basis = 0;
  candidates_.push_back({path, entry, basis, stamp.size, mode,
                         folder.converts && S_ISREG(status.st_mode),
                         entry != nullptr && repository_.Trusts(*entry, stamp),
                         status.st_ctim.tv_sec + kBusySeconds >= started_seconds_});
}

void Scan::LookAtFolder(std::string_view path, const IndexEntry* entry) {
  const bool is_gitlink = entry != nullptr && entry->mode == kGitlinkMode;
  const std::string folder = JoinPath(repository_.checkout().root, path);
  const std::optional<Checkout> nested = FindCheckout(folder);
  if (!nested || nested->root != folder || !IndexEntriesBelow(repository_.index(), path).empty()) {
    if (!is_gitlink) return Drop(path);
    KeepIndexed(*entry);
  } else {
    const ObjectId commit = ReadHead(*nested).commit;
    if (commit.size() == repository_.settings().id_size) {
      Set(path, ScannedFile{kGitlinkMode, commit, commit, entry == nullptr});
    } else {
      Set(path, is_gitlink ? std::optional(AsIndexed(*entry)) : std::nullopt);
    }
    state_.left_out[std::string(path)] = Omission::kNestedRepository;
  }
  state_.unwatchable.emplace(path);
}

bool Scan::Fits() const {
  SnapshotWeight weight;
  for (const auto& [path, file] : state_.table.files()) weight.Add(file.size, file.untracked);
  for (const Candidate& candidate : candidates_) weight.Add(candidate.size, !candidate.entry);
  return weight.Fits(budget_);
}

void Scan::Trim() {
  state_.over_budget = false;
  if (Fits()) return;
  // An untracked file goes with the highest folder above it that holds nothing tracked.
  const auto group_of = [&](std::string_view path, bool untracked) {
    for (size_t end = 0; untracked && (end = path.find('/', end + 1)) != std::string_view::npos;) {
      const std::string_view folder = path.substr(0, end);
      if (IndexEntriesBelow(repository_.index(), folder).empty()) return folder;
    }
    return path;
  };
  std::vector<WeighedFile> files;
  absl::flat_hash_set<std::string_view> changed;
  for (const Candidate& file : candidates_) {
    files.push_back({group_of(file.path, !file.entry), file.size, !file.entry});
    changed.insert(file.path);
  }
  for (const auto& [path, file] : state_.table.files()) {
    if (changed.contains(path)) continue;
    files.push_back({group_of(path, file.untracked), file.size, file.untracked});
  }
  absl::flat_hash_set<std::string> over;
  for (const std::string_view group : GroupsOverBudget(files, budget_)) over.emplace(group);
  std::erase_if(candidates_, [&](const Candidate& file) {
    return over.contains(group_of(file.path, !file.entry));
  });
  std::vector<std::string> known;
  for (const auto& [path, file] : state_.table.files()) {
    if (over.contains(group_of(path, file.untracked))) known.push_back(path);
  }
  for (const std::string& path : known) state_.table.Set(path, std::nullopt);
  for (const std::string& group : over) LeaveOut(group, Omission::kOverBudget);
  state_.over_budget = !over.empty();
}

absl::Status Scan::ApplySparsePatterns() {
  if (!repository_.settings().sparse) return absl::OkStatus();
  std::vector<std::string> paths;
  for (const Candidate& file : candidates_) {
    if (!file.trusted) paths.emplace_back(file.path);
  }
  ABSL_ASSIGN_OR_RETURN(const auto inside, repository_.InsideSparseCheckout(paths));
  std::erase_if(candidates_, [&](const Candidate& file) {
    if (file.trusted || inside.contains(file.path)) return false;
    LeaveOut(file.path, Omission::kOutsideSparseCheckout);
    if (file.entry != nullptr) KeepIndexed(*file.entry);
    return true;
  });
  return absl::OkStatus();
}

// A partial clone lacks the blobs of what it has not checked out.
absl::Status Scan::CheckIndexedBlobs() {
  std::vector<ObjectRef> blobs;
  blobs.reserve(indexed_.size());
  for (const IndexEntry* entry : indexed_) blobs.push_back({entry->id});
  ABSL_ASSIGN_OR_RETURN(const auto sizes, repository_.objects().Sizes(blobs));
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] && *sizes[i] <= budget_.file_bytes) {
      Set(indexed_[i]->path, AsIndexed(*indexed_[i]));
    } else {
      LeaveOut(indexed_[i]->path,
               sizes[i] ? Omission::kTooLarge : Omission::kOutsideSparseCheckout);
    }
  }
  return absl::OkStatus();
}

absl::Status Scan::Finish(absl::FunctionRef<absl::Status()> proceed) {
  if (!root_.valid()) return SystemError(ENOENT, "read", repository_.checkout().root);
  ABSL_RETURN_IF_ERROR(ApplySparsePatterns());
  ABSL_RETURN_IF_ERROR(CheckIndexedBlobs());
  const size_t id_size = repository_.settings().id_size;
  absl::btree_map<std::string, std::pair<ScannedFile, ObjectId>> to_convert;
  size_t fresh_bytes = 0;
  for (const Candidate& candidate : candidates_) {
    const IndexEntry* entry = candidate.entry;
    const ObjectId indexed = entry != nullptr ? entry->id : ObjectId();
    ScannedFile file{candidate.mode, indexed, indexed, !entry, candidate.size, candidate.basis};
    if (candidate.trusted && !candidate.converts) {
      Set(candidate.path, file);
      continue;
    }
    ABSL_RETURN_IF_ERROR(proceed());
    const std::string path = JoinPath(repository_.checkout().root, candidate.path);
    std::optional<std::string> content = ReadFileOrLink(path);
    if (!content) {
      Exists(path) ? LeaveOut(candidate.path, Omission::kUnreadable) : Drop(candidate.path);
      continue;
    }
    file.own_id = HashObject(false, *content, id_size);
    if (candidate.converts && !candidate.trusted) {
      const bool has_crlf = absl::StrContains(*content, "\r\n");
      to_convert[std::string(candidate.path)] = {
          file,
          has_crlf ? HashObject(false, WithoutCarriageReturns(*content), id_size) : ObjectId()};
    } else {
      if (!candidate.trusted) file.id = file.own_id;
      Set(candidate.path, file);
    }
    if (!candidate.trusted && file.own_id != indexed &&
        fresh_bytes + content->size() <= (candidate.busy ? kMaxBusyBytes : kMaxFreshBytes)) {
      fresh_bytes += content->size();
      state_.fresh[file.own_id] = std::make_shared<const std::string>(*std::move(content));
    }
  }
  return Convert(to_convert);
}

// Each file comes with the id that it would have without its carriage returns.
absl::Status Scan::Convert(
    const absl::btree_map<std::string, std::pair<ScannedFile, ObjectId>>& files) {
  std::vector<std::string> paths, filtered;
  for (const auto& [path, unused] : files) paths.push_back(path);
  ABSL_ASSIGN_OR_RETURN(const Repository::Blobs blobs, repository_.Convert(paths));
  const auto stage = [&](const std::string& path, const ObjectId& id) {
    ScannedFile file = files.at(path).first;
    file.id = id;
    Set(path, file);
  };
  for (const auto& [path, versions] : files) {
    const auto& [file, without_returns] = versions;
    const auto blob = blobs.find(path);
    if (blob == blobs.end()) {
      LeaveOut(path, Omission::kRefusedByGit);
    } else if (const ObjectId& id = blob->second; id == file.id || id == file.own_id ||
                                                  id == without_returns ||
                                                  state_.converted.contains(id)) {
      stage(path, id);
    } else {
      filtered.push_back(path);
    }
  }
  return repository_.ReadConverted(filtered, [&](const ObjectRef& blob, std::string content) {
    state_.converted[blob.id] = std::make_shared<const std::string>(std::move(content));
    stage(blob.path, blob.id);
    return absl::OkStatus();
  });
}

}  // namespace yoke
