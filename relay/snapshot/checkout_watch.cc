#include "relay/snapshot/checkout_watch.h"

#include <dirent.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

#include "absl/status/status_macros.h"
#include "base/file.h"

namespace yoke {
namespace {

// Watches are a limited resource, shared with the user's editor.
constexpr size_t kMaxWatchedFolders = 30'000;

// On a network or user-space file system, another computer's writes raise no event.
bool ReportsEveryChange(int fd) {
  constexpr uint32_t kZfs = 0x2fc12fc1, kBcachefs = 0xca451a4e;
  constexpr uint32_t kLocal[] = {EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC,  BTRFS_SUPER_MAGIC,
                                 TMPFS_MAGIC,           F2FS_SUPER_MAGIC, kZfs,
                                 OVERLAYFS_SUPER_MAGIC, kBcachefs};
  struct statfs system = {};
  return fstatfs(fd, &system) == 0 &&
         std::ranges::count(kLocal, static_cast<uint32_t>(system.f_type)) > 0;
}

bool IsRealFolder(const std::string& path) {
  struct stat status = {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

struct FolderListing {
  std::vector<std::string> folders;
  bool has_git = false;
};

absl::StatusOr<FolderListing> ListFolders(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (folder == nullptr) return SystemError(errno, "list", path);
  if (!ReportsEveryChange(dirfd(folder.get()))) return absl::UnavailableError("no file events");
  FolderListing listing;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string_view name = entry->d_name;
    if (name == ".git") {
      listing.has_git = true;
    } else if (name != "." && name != ".." &&
               (entry->d_type == DT_DIR ||
                (entry->d_type == DT_UNKNOWN && IsRealFolder(JoinPath(path, name))))) {
      listing.folders.emplace_back(name);
    }
  }
  return listing;
}

bool IsGitlink(const Repository& repository, std::string_view path) {
  const IndexEntry* entry = FindIndexEntry(repository.index(), path);
  return entry != nullptr && entry->mode == kGitlinkMode;
}

std::string_view Parent(std::string_view path) {
  return path.substr(0, path.find('/') == std::string_view::npos ? 0 : path.rfind('/'));
}

bool ChangesTheRules(std::string_view path) {
  const std::string_view name = Basename(path);
  return name == ".git" || name == ".gitignore" || name == ".gitattributes";
}

uint64_t InodeOf(const std::string& path) { return Stat(path).value_or(FileInfo()).inode; }

}  // namespace

void CheckoutWatch::Start(const Repository& repository, IsExcluded is_excluded) {
  Stop();
  watched_.clear();
  nested_.clear();
  auto watcher = FileWatcher::Create();
  if (!watcher.ok()) return;
  watcher_.emplace(*std::move(watcher));
  root_inode_ = InodeOf(repository.checkout().root);
  if (!WatchBelow(repository, {""}, is_excluded).ok()) Stop();
}

absl::Status CheckoutWatch::WatchBelow(const Repository& repository,
                                       std::vector<std::string> folders, IsExcluded is_excluded) {
  const auto holds_tracked_files = [&](const std::string& folder) {
    return folder.empty() || !IndexEntriesBelow(repository.index(), folder).empty();
  };
  while (!folders.empty()) {
    std::erase_if(folders, is_excluded);
    std::vector<std::string> untracked;
    std::ranges::remove_copy_if(folders, std::back_inserter(untracked), holds_tracked_files);
    ABSL_ASSIGN_OR_RETURN(const auto ignored, repository.Ignored(untracked));
    for (const std::string& folder : std::exchange(folders, {})) {
      if (ignored.contains(folder)) continue;
      watched_.insert(folder);
      if (watched_.size() > kMaxWatchedFolders) return absl::ResourceExhaustedError("folders");
      // The watch comes first, so that what the listing misses raises an event.
      const std::string path = JoinPath(repository.checkout().root, folder);
      ABSL_RETURN_IF_ERROR(watcher_->Watch(path));
      ABSL_ASSIGN_OR_RETURN(const FolderListing listing, ListFolders(path));
      nested_.erase(folder);
      if (IsGitlink(repository, folder) || (listing.has_git && !holds_tracked_files(folder))) {
        // What git makes of a half-built .git can change without an event here.
        if (listing.has_git && FindCheckout(path).value_or(Checkout()).root != path) {
          return absl::UnavailableError("a .git that is no repository");
        }
        nested_.insert(folder);
        continue;
      }
      for (const std::string& name : listing.folders) folders.push_back(JoinPath(folder, name));
    }
  }
  return absl::OkStatus();
}

std::optional<std::vector<std::string>> CheckoutWatch::Changes(const Repository& repository,
                                                               std::vector<std::string> restaged,
                                                               IsExcluded is_excluded) {
  const std::string& root = repository.checkout().root;
  if (!watcher_ || InodeOf(root) != root_inode_) return std::nullopt;
  const FileChanges events = watcher_->Drain();
  if (events.incomplete) return std::nullopt;
  std::vector<std::string> paths = std::move(restaged), new_folders;
  const size_t restaged_count = paths.size();
  for (const FileChange& change : events.changes) {
    std::string path = change.path.substr(JoinPath(root, "").size());
    if (nested_.contains(Parent(path)) && Basename(path) != ".git") continue;
    if (change.is_directory && IsRealFolder(change.path)) new_folders.push_back(path);
    paths.push_back(std::move(path));
  }
  if (std::ranges::any_of(paths, ChangesTheRules)) return std::nullopt;
  std::ranges::sort(new_folders);
  new_folders.erase(std::unique(new_folders.begin(), new_folders.end()), new_folders.end());
  if (!WatchBelow(repository, std::move(new_folders), is_excluded).ok()) return std::nullopt;
  // The index also decides which folders git looks into.
  for (const std::string& path : std::span(paths).first(restaged_count)) {
    if (is_excluded(path)) continue;
    if (nested_.contains(path) || IsGitlink(repository, path)) return std::nullopt;
    for (auto folder = Parent(path); !folder.empty(); folder = Parent(folder)) {
      if (nested_.contains(folder)) return std::nullopt;
      if (!watched_.contains(folder) && IsRealFolder(JoinPath(root, folder))) return std::nullopt;
    }
  }
  return paths;
}

}  // namespace yoke
