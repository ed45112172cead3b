#include "relay/snapshot/restore.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/refusal.h"
#include "relay/snapshot/tree.h"

namespace yoke {
namespace {

constexpr uint64_t kMaxRestoredBytes = uint64_t{64} << 30;
constexpr size_t kBatchBytes = size_t{8} << 20;
constexpr size_t kBatchFiles = 1024;

struct Listing {
  std::vector<std::string> folders;  // Parents first.
  std::vector<ObjectRef> files;
  std::vector<bool> executable;  // For each of `files`.
  std::vector<ObjectRef> links;
};

absl::StatusOr<Listing> ListTree(ObjectSource& source, const ObjectId& tree) {
  Listing listing;
  WalkBudget budget;
  std::vector<ObjectRef> level = {{tree, true, ""}};
  const auto list = [&](const ObjectRef& folder, const std::string& content) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const auto entries, ParseTree(content, tree.size()));
    for (const auto& [mode, name, id] : entries) {
      ObjectRef object{id, mode == kTreeMode, JoinPath(folder.path, name)};
      if (!IsSafeName(name))
        return DamagedSnapshot(absl::StrCat("it holds the path ", object.path));
      ABSL_RETURN_IF_ERROR(budget.Spend(object.path));
      if (mode == kTreeMode || mode == kGitlinkMode) listing.folders.push_back(object.path);
      if (mode == kGitlinkMode) continue;
      if (IsFileMode(mode)) listing.executable.push_back(mode == kExecutableMode);
      auto& list = IsFileMode(mode) ? listing.files : object.is_tree ? level : listing.links;
      list.push_back(std::move(object));
    }
    return absl::OkStatus();
  };
  while (!level.empty()) ABSL_RETURN_IF_ERROR(source.Read(std::exchange(level, {}), list));
  return listing;
}

absl::Status CreationError(const std::string& path) {
  if (errno == EEXIST) return DamagedSnapshot(absl::StrCat("it holds ", path, " twice"));
  return SystemError(errno, "create", path);
}

struct PendingFile {
  const std::string* path;
  bool executable;
  std::string content;
};

absl::Status WriteFiles(int root, std::span<const PendingFile> files) {
  for (const auto& [path, executable, content] : files) {
    const Fd file(openat(root, path->c_str(), O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC,
                         executable ? 0777 : 0666));
    if (!file.valid()) return CreationError(*path);
    ABSL_RETURN_IF_ERROR(WriteAll(file.get(), *path, content));
  }
  return absl::OkStatus();
}

// Creating files is the slow part, so two batches are written while the next is read.
absl::StatusOr<uint64_t> WriteAllFiles(ObjectSource& source, const Listing& listing, int root) {
  std::future<absl::Status> writers[2];
  std::vector<PendingFile> batch;
  size_t index = 0, batches = 0;
  uint64_t bytes = 0, bytes_started = 0;
  ABSL_RETURN_IF_ERROR(
      source.Read(listing.files, [&](const ObjectRef&, std::string content) -> absl::Status {
        bytes += content.size();
        if (bytes > kMaxRestoredBytes) return DamagedSnapshot("its files hold more than 64 GiB");
        batch.push_back(
            {&listing.files[index].path, listing.executable[index], std::move(content)});
        ++index;
        if (batch.size() < kBatchFiles && bytes - bytes_started < kBatchBytes) {
          return absl::OkStatus();
        }
        auto& writer = writers[batches++ % std::size(writers)];
        if (writer.valid()) ABSL_RETURN_IF_ERROR(writer.get());
        bytes_started = bytes;
        writer = std::async(std::launch::async, [root, files = std::exchange(batch, {})] {
          return WriteFiles(root, files);
        });
        return absl::OkStatus();
      }));
  ABSL_RETURN_IF_ERROR(WriteFiles(root, batch));
  for (auto& writer : writers) {
    if (writer.valid()) ABSL_RETURN_IF_ERROR(writer.get());
  }
  return bytes;
}

// Every path is created exclusively, and links last, so no path can lead through one.
absl::StatusOr<RestoredFiles> Fill(ObjectSource& source, const Listing& listing,
                                   const std::string& directory) {
  ABSL_ASSIGN_OR_RETURN(const Fd root, OpenFile(directory, O_RDONLY | O_DIRECTORY));
  for (const std::string& folder : listing.folders) {
    if (mkdirat(root.get(), folder.c_str(), 0777) != 0) return CreationError(folder);
  }
  ABSL_ASSIGN_OR_RETURN(const uint64_t bytes, WriteAllFiles(source, listing, root.get()));
  ABSL_RETURN_IF_ERROR(
      source.Read(listing.links, [&](const ObjectRef& link, const std::string& target) {
        if (symlinkat(target.c_str(), root.get(), link.path.c_str()) == 0) return absl::OkStatus();
        return CreationError(link.path);
      }));
  return RestoredFiles{listing.files.size() + listing.links.size(), bytes};
}

}  // namespace

absl::StatusOr<RestoredFiles> RestoreTree(ObjectSource& source, const ObjectId& tree,
                                          const std::string& directory) {
  const std::string path = CanonicalPath(directory);
  if (absl::StrContains(absl::StrCat(path, "/"), "/.git/")) {
    return Refusal("directory_not_allowed", absl::StrCat(path, " is inside git's own folder."),
                   "Name another folder with --into.");
  }
  const bool existed = Exists(path);
  if (const auto names = ListDirectory(path); existed && !(names.ok() && names->empty())) {
    return Refusal("directory_not_empty",
                   absl::StrCat(path, " already exists, and a restore never overwrites anything."),
                   "Name a new folder with --into.", absl::StatusCode::kAlreadyExists);
  }
  ABSL_ASSIGN_OR_RETURN(const Listing listing, ListTree(source, tree));
  ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(path)), 0777));
  if (!existed && mkdir(path.c_str(), 0777) != 0) return SystemError(errno, "create", path);
  const auto restored = Fill(source, listing, path);
  if (!restored.ok()) {
    for (const auto& name : ListDirectory(path).value_or(std::vector<std::string>())) {
      RemoveTree(JoinPath(path, name)).IgnoreError();
    }
    if (!existed) rmdir(path.c_str());
  }
  return restored;
}

}  // namespace yoke
