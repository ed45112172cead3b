#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/id.h"
#include "base/refusal.h"

namespace yoke {
namespace {

namespace fs = std::filesystem;

// Follows links even when the last one dangles, which canonical() does not.
std::string LinkTarget(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

void Fd::Close() {
  if (valid()) close(std::exchange(fd_, -1));
}

absl::Status SystemError(int error, std::string_view action, std::string_view path) {
  std::string_view code = "io_error";
  std::string_view hint = "Fix the cause and try again.";
  if (error == ENOSPC || error == EDQUOT) {
    code = "disk_full";
    hint = "Free some space on that disk and try again.";
  } else if (error == EACCES || error == EPERM || error == EROFS) {
    code = "file_access_denied";
    hint = "Check its owner and mode, and those of its folder.";
  } else if (error == ENOENT) {
    code = "file_not_found";
    hint = "Check the path.";
  }
  return Refusal(
      code,
      absl::StrCat("Cannot ", action, " ", path, ": ", std::generic_category().message(error), "."),
      hint, absl::ErrnoToStatusCode(error));
}

absl::StatusOr<Fd> OpenFile(const std::string& path, int flags, mode_t mode) {
  const int fd = TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (fd < 0) return SystemError(errno, "open", path);
  return Fd(fd);
}

absl::StatusOr<std::string> ReadAll(int fd, std::string_view name, size_t max_bytes) {
  std::string bytes;
  char buffer[1 << 16];
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof buffer))) {
    if (count < 0) return SystemError(errno, "read", name);
    if (bytes.size() + count > max_bytes) {
      return Refusal("input_too_large",
                     absl::StrCat(name, " is larger than the limit of ", max_bytes, " bytes."),
                     "Check that it is the right input, and shorten it.",
                     absl::StatusCode::kOutOfRange);
    }
    bytes.append(buffer, count);
  }
  return bytes;
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  ABSL_ASSIGN_OR_RETURN(const Fd fd, OpenFile(path, O_RDONLY));
  return ReadAll(fd.get(), path, max_bytes);
}

absl::StatusOr<std::string> ReadAt(int fd, std::string_view name, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(fd, &bytes[done], size - done, offset + done));
    if (count < 0) return SystemError(errno, "read", name);
    if (count == 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

absl::Status WriteAll(int fd, std::string_view name, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) return SystemError(errno, "write", name);
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::Status WriteFileAtomically(const std::string& path, std::string_view bytes, mode_t mode) {
  const std::string target = LinkTarget(path);
  const std::string directory(Dirname(target));
  const std::string temporary = JoinPath(directory, absl::StrCat(".yoke-", RandomHex(6), ".tmp"));
  const Fd fd(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!fd.valid()) return SystemError(errno, "write", path);
  absl::Cleanup remove = [&] { unlink(temporary.c_str()); };
  if (const auto old = Stat(target); old.ok()) fchmod(fd.get(), old->mode & 07777);
  ABSL_RETURN_IF_ERROR(WriteAll(fd.get(), path, bytes));
  if (fdatasync(fd.get()) != 0 || rename(temporary.c_str(), target.c_str()) != 0) {
    return SystemError(errno, "write", path);
  }
  std::move(remove).Cancel();
  if (const auto folder = OpenFile(directory, O_RDONLY); folder.ok()) fsync(folder->get());
  return absl::OkStatus();
}

absl::Status MakeDirectories(const std::string& path, mode_t mode) {
  if (IsDirectory(path)) return absl::OkStatus();
  if (const std::string parent(Dirname(path)); parent != path) {
    ABSL_RETURN_IF_ERROR(MakeDirectories(parent, mode));
  }
  if (mkdir(path.c_str(), mode) == 0) return absl::OkStatus();
  const int error = errno;
  return IsDirectory(path) ? absl::OkStatus() : SystemError(error, "create the folder", path);
}

absl::Status RemoveTree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return error ? SystemError(error.value(), "remove", path) : absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> ListDirectory(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator it(path, error), end; !error && it != end; it.increment(error)) {
    names.push_back(it->path().filename());
  }
  if (error) return SystemError(error.value(), "list", path);
  std::ranges::sort(names);
  return names;
}

absl::StatusOr<FileInfo> Stat(const std::string& path) {
  struct stat info;
  if (stat(path.c_str(), &info) != 0) return SystemError(errno, "read", path);
  return FileInfo{info.st_mode, static_cast<uint64_t>(info.st_size), info.st_ino,
                  absl::TimeFromTimespec(info.st_mtim)};
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool IsDirectory(const std::string& path) {
  struct stat info;
  return stat(path.c_str(), &info) == 0 && S_ISDIR(info.st_mode);
}

std::string CanonicalPath(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  std::string canonical = fs::weakly_canonical(absolute, error);
  if (error) canonical = absolute.lexically_normal();
  if (canonical.size() > 1 && canonical.back() == '/') canonical.pop_back();
  return canonical;
}

std::string CurrentDirectory() {
  std::error_code error;
  return fs::current_path(error);
}

std::string JoinPath(std::string_view directory, std::string_view name) {
  if (directory.empty() || name.starts_with('/')) return std::string(name);
  return absl::StrCat(absl::StripSuffix(directory, "/"), "/", name);
}

std::string_view Dirname(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

std::string_view Basename(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool IsWithin(std::string_view path, std::string_view directory) {
  return !directory.empty() && absl::ConsumePrefix(&path, absl::StripSuffix(directory, "/")) &&
         (path.empty() || path.front() == '/');
}

absl::StatusOr<Fd> LockFile(const std::string& path, bool wait) {
  ABSL_ASSIGN_OR_RETURN(Fd fd, OpenFile(path, O_RDWR | O_CREAT));
  if (TEMP_FAILURE_RETRY(flock(fd.get(), LOCK_EX | (wait ? 0 : LOCK_NB))) != 0) {
    return SystemError(errno, "lock", path);
  }
  return fd;
}

}  // namespace yoke
