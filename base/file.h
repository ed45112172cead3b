// Files and folders. Paths are bytes in a std::string. Every error names the path and a fix; a
// missing file is absl::IsNotFound.

#ifndef YOKE_BASE_FILE_H_
#define YOKE_BASE_FILE_H_

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace yoke {

// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd() { Close(); }

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }
  void Close();

 private:
  int fd_ = -1;
};

// The refusal for a system call that failed with `error` while trying to `action` `path`.
absl::Status SystemError(int error, std::string_view action, std::string_view path);

// open(2), always close-on-exec.
absl::StatusOr<Fd> OpenFile(const std::string& path, int flags, mode_t mode = 0600);

// Reads to the end. More than `max_bytes` is refused as `input_too_large`. `name` is for errors.
inline constexpr size_t kDefaultReadLimit = size_t{64} << 20;
absl::StatusOr<std::string> ReadAll(int fd, std::string_view name,
                                    size_t max_bytes = kDefaultReadLimit);
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes = kDefaultReadLimit);

// Up to `size` bytes at `offset`; fewer only at the end of the file.
absl::StatusOr<std::string> ReadAt(int fd, std::string_view name, uint64_t offset, size_t size);

absl::Status WriteAll(int fd, std::string_view name, std::string_view bytes);

// Replaces the file durably, so that a reader or a crash sees all of the old content or all of the
// new. Writes through a symlink and keeps an existing file's mode; `mode` is for a new file.
absl::Status WriteFileAtomically(const std::string& path, std::string_view bytes,
                                 mode_t mode = 0600);

// Creates the folder and its parents, each new one with `mode`.
absl::Status MakeDirectories(const std::string& path, mode_t mode = 0700);

// Removes a file or a whole folder without following symlinks. A missing one is not an error.
absl::Status RemoveTree(const std::string& path);

// The names in a folder, sorted.
absl::StatusOr<std::vector<std::string>> ListDirectory(const std::string& path);

struct FileInfo {
  mode_t mode = 0;
  uint64_t size = 0;
  uint64_t inode = 0;
  absl::Time modified;
};
absl::StatusOr<FileInfo> Stat(const std::string& path);  // Follows symlinks.
bool Exists(const std::string& path);
bool IsDirectory(const std::string& path);

// Absolute, with symlinks resolved as far as the path exists.
std::string CanonicalPath(const std::string& path);

// Empty if the folder was deleted.
std::string CurrentDirectory();

// These work on the text alone.
std::string JoinPath(std::string_view directory, std::string_view name);
std::string_view Dirname(std::string_view path);
std::string_view Basename(std::string_view path);
bool IsWithin(std::string_view path, std::string_view directory);  // The folder itself counts.

// An exclusive lock on a file, created if need be, held until the descriptor closes or the process
// dies. Without `wait`, a lock held elsewhere is absl::IsUnavailable.
absl::StatusOr<Fd> LockFile(const std::string& path, bool wait);

}  // namespace yoke

#endif  // YOKE_BASE_FILE_H_
