#include "watch/capture.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/supervision/supervision.h"
#include "base/text.h"
#include "watch/progress_line.h"

namespace yoke::watch {
namespace {

// Set aside at the start, so that a run that fills the disk can still say how it ended.
constexpr size_t kReservedBytes = 64 << 10;
constexpr size_t kMaxWaitingBytes = 4 << 20;

bool IsRegular(const std::string& path) { return S_ISREG(Stat(path).value_or(FileInfo()).mode); }

absl::StatusOr<Fd> Claim(const std::string& path, const CapturePaths& paths) {
  ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(path))));
  ABSL_ASSIGN_OR_RETURN(Fd file, OpenFile(path, O_WRONLY | O_CREAT));
  if (!IsRegular(path) || ClaimFile(file)) return file;
  return Refusal(
      "capture_in_use", absl::StrCat("A command is still running into ", path, "."),
      "Do not start it again. Follow it with: yoke watch tail " + ShellQuote(paths.progress));
}

absl::Status Empty(const Fd& file, const std::string& path) {
  // Truncating even an empty file makes ext4 write all of it out when it is closed.
  if (Stat(path).value_or(FileInfo()).size == 0 || ftruncate(file.get(), 0) == 0)
    return absl::OkStatus();
  return SystemError(errno, "empty", path);
}

// False on an error.
bool Drain(int fd, std::string& waiting) {
  size_t done = 0;
  ssize_t count = 0;
  while (done < waiting.size() &&
         (count = WriteSome(fd, std::string_view(waiting).substr(done))) > 0) {
    done += count;
  }
  waiting.erase(0, done);
  return count >= 0;
}

}  // namespace

absl::StatusOr<Capture> Capture::Open(std::string wrapper, CapturePaths paths) {
  Capture capture;
  ABSL_ASSIGN_OR_RETURN(capture.progress_, Claim(paths.progress, paths));
  ABSL_ASSIGN_OR_RETURN(capture.raw_, Claim(paths.raw, paths));
  ABSL_RETURN_IF_ERROR(Empty(capture.raw_, paths.raw));
  ABSL_RETURN_IF_ERROR(Empty(capture.progress_, paths.progress));
  if (const std::string path = CursorPath(paths.progress); Exists(path)) {
    ABSL_ASSIGN_OR_RETURN(const Fd cursor, LockFile(path, /*wait=*/true));
    ABSL_RETURN_IF_ERROR(Empty(cursor, path));
  }
  ReserveSpace(capture.progress_, kReservedBytes);
  capture.wrapper_ = std::move(wrapper);
  capture.paths_ = std::move(paths);
  return capture;
}

void Capture::WriteRaw(std::string_view bytes) {
  // Going on once there is room again would leave a gap that nothing marks.
  if (raw_failed_) return;
  const absl::Status status = WriteAll(raw_.get(), paths_.raw, bytes);
  raw_failed_ = !status.ok();
  if (raw_failed_) {
    Say("warning: the raw capture is incomplete, but the command goes on. " +
        Excerpt(status.message()));
  }
}

void Capture::Say(std::string_view body) {
  const std::string line = ProgressLine(wrapper_, body);
  for (std::string* waiting : {&to_progress_, &to_stdout_}) {
    if (waiting->size() > kMaxWaitingBytes) Flush();
    if (waiting->size() > kMaxWaitingBytes) {
      // The first line may be half written, and the newest matter most.
      const size_t from = waiting->find('\n') + 1;
      waiting->replace(
          from, waiting->find('\n', kMaxWaitingBytes / 2) + 1 - from,
          ProgressLine(wrapper_, "warning: lines that could not be written were dropped"));
    }
    *waiting += line;
  }
}

void Capture::Flush() {
  if (progress_.valid()) Drain(progress_.get(), to_progress_);
  stdout_failed_ = stdout_failed_ || !Drain(STDOUT_FILENO, to_stdout_);
  if (stdout_failed_) to_stdout_.clear();
}

void Capture::CloseFiles() {
  Flush();
  raw_.Close();
  progress_.Close();
}

}  // namespace yoke::watch
