#include "watch/tail.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/file_watcher.h"
#include "base/poll.h"
#include "base/refusal.h"
#include "base/supervision/supervision.h"
#include "base/terminal.h"
#include "base/text.h"
#include "watch/capture.h"
#include "watch/progress_line.h"

namespace yoke::watch {
namespace {

constexpr size_t kWindowBytes = 16 << 10;                       // No line is longer.
constexpr absl::Duration kLookAgain = absl::Milliseconds(250);  // A death makes no change event.
// Writes to the raw capture beside it wake us too, so after one of those we rest.
constexpr absl::Duration kRest = absl::Milliseconds(5);

void Say(int fd, std::string_view body) { Terminal(fd).Write(ProgressLine("tail", body)); }

class Follower {
 public:
  explicit Follower(std::string path) : path_(std::move(path)) {}

  bool has_writer() const { return has_writer_; }

  // Delivers what is new, and gives the exit code once there is no more to come.
  absl::StatusOr<std::optional<int>> Look() {
    const absl::StatusOr<Fd> file = OpenFile(path_, O_RDONLY | O_NONBLOCK);
    if (absl::IsNotFound(file.status()))
      return has_writer_ ? Dead("the capture was deleted") : std::optional<int>();
    ABSL_RETURN_IF_ERROR(file.status());
    ABSL_ASSIGN_OR_RETURN(const std::string head, ReadAt(file->get(), path_, 0, kWindowBytes));
    if (head.empty()) return std::nullopt;
    if (!kLineStart.starts_with(head.substr(0, kLineStart.size()))) return NotProgress();
    has_writer_ = true;
    // Asked before reading on: a writer that has gone by now has written all that it will.
    const bool alive = IsFileClaimed(*file);

    for (bool more = true; more;) {
      pollfd watched[] = {{signals_.fd(), POLLIN}, {STDOUT_FILENO, POLLOUT}};
      Poll(watched, absl::InfiniteFuture());
      if (const int signal = signals_.Take()) return 128 + signal;
      const absl::StatusOr<bool> delivered = DeliverLine(*file);
      if (reader_gone_) return 128 + SIGPIPE;
      ABSL_ASSIGN_OR_RETURN(more, delivered);
      if (more && BodyOf(last_line_).starts_with(kSentinel)) return 0;
    }
    ABSL_RETURN_IF_ERROR(RecallLastLine(*file));
    if (BodyOf(last_line_).starts_with(kSentinel)) {
      Say(STDERR_FILENO, absl::StrCat("the run had already ended: ", BodyOf(last_line_)));
      return 0;
    }
    if (!alive) return Dead("the writer died before the command's end was recorded");
    CheckCadence(head);
    return std::nullopt;
  }

  const StopSignals& signals() const { return signals_; }

 private:
  // Every tail of the file shares the cursor, which moves only once a line is out.
  absl::StatusOr<bool> DeliverLine(const Fd& file) {
    const absl::StatusOr<Fd> cursor = LockFile(CursorPath(path_), /*wait=*/true);
    const uint64_t size = Stat(path_).value_or(FileInfo()).size;
    if (cursor.ok() && saves_cursor_ &&
        !absl::SimpleAtoi(ReadAt(cursor->get(), path_, 0, 32).value_or(""), &offset_)) {
      offset_ = 0;
    }
    if (offset_ > size) offset_ = 0;
    ABSL_ASSIGN_OR_RETURN(const std::string ahead,
                          ReadAt(file.get(), path_, offset_, kWindowBytes));
    const size_t end = ahead.find('\n');
    if (end == std::string::npos)
      return ahead.size() < kWindowBytes ? absl::StatusOr<bool>(false) : NotProgress();
    last_line_ = Printable(std::string_view(ahead).substr(0, end));
    reader_gone_ = !WriteAll(STDOUT_FILENO, "standard output", last_line_ + "\n").ok();
    if (reader_gone_) return false;
    offset_ += end + 1;
    stuck_reported_ = false;
    const std::string saved = absl::StrFormat("%020d\n", offset_);
    if (saves_cursor_ && (!cursor.ok() || !WriteAll(cursor->get(), path_, saved).ok())) {
      saves_cursor_ = false;
      Say(STDERR_FILENO,
          "warning: the position cannot be saved, so another tail will repeat lines");
    }
    return true;
  }

  // It may have been delivered by another tail.
  absl::Status RecallLastLine(const Fd& file) {
    const uint64_t size = std::min<uint64_t>(offset_, kWindowBytes);
    ABSL_ASSIGN_OR_RETURN(last_line_, ReadAt(file.get(), path_, offset_ - size, size));
    if (!last_line_.empty()) last_line_.pop_back();
    last_line_.erase(0, last_line_.rfind('\n') + 1);
    return absl::OkStatus();
  }

  // A writer reports a stuck attempt itself. This is for when the writer is what is stuck.
  void CheckCadence(std::string_view head) {
    if (stuck_reported_ || BodyOf(last_line_).starts_with(kStuck)) return;
    for (const std::string_view line : absl::StrSplit(head, '\n', absl::SkipEmpty())) {
      const std::string_view body = BodyOf(line);
      if (!body.starts_with(kCadence)) continue;
      const std::string_view stated =
          body.substr(kCadence.size(), body.find(' ') - kCadence.size());
      const absl::Duration cadence = ParseDuration(stated).value_or(absl::InfiniteDuration());
      const absl::Duration silence = absl::Now() - Stat(path_).value_or(FileInfo()).modified;
      stuck_reported_ = silence > StuckAfter(cadence) + absl::Seconds(1);
      if (!stuck_reported_) return;
      return Say(STDOUT_FILENO, absl::StrCat(kStuck, "silent for ", FormatSpan(silence),
                                             ", past its cadence of ", stated));
    }
  }

  static std::optional<int> Dead(std::string_view how) {
    Say(STDOUT_FILENO, absl::StrCat("writer_dead: ", how, "; the command's result is unknown"));
    return kExitNoWriter;
  }

  absl::Status NotProgress() const {
    return Refusal("not_a_progress_capture", absl::StrCat(path_, " is not a progress capture."),
                   "Name the file after progress= in the wrapper's second line.");
  }

  const std::string path_;
  const StopSignals signals_;
  uint64_t offset_ = 0;
  std::string last_line_;
  bool has_writer_ = false;
  bool saves_cursor_ = true;
  bool reader_gone_ = false;
  bool stuck_reported_ = false;
};

}  // namespace

absl::StatusOr<int> Tail(const std::string& path, absl::Duration patience) {
  Follower follower(path);
  const absl::Time give_up = absl::Now() + patience;
  absl::StatusOr<FileWatcher> watcher = FileWatcher::Create();
  bool watching = false;
  while (true) {
    watching = watching || (watcher.ok() && watcher->Watch(std::string(Dirname(path))).ok());
    ABSL_ASSIGN_OR_RETURN(const std::optional<int> code, follower.Look());
    if (code) return *code;
    if (!follower.has_writer() && absl::Now() >= give_up) {
      Say(STDOUT_FILENO, absl::StrCat("no_writer: nothing wrote ", Excerpt(path), " within ",
                                      FormatSpan(patience), "; start the command first"));
      return kExitNoWriter;
    }
    const absl::Time until = absl::Now() + (watching ? kLookAgain : 4 * kRest);
    for (bool changed = false; !changed && absl::Now() < until;) {
      AwaitReadable({follower.signals().fd(), watching ? watcher->fd() : -1}, until);
      if (const int signal = follower.signals().Take()) return 128 + signal;
      if (!watching) continue;
      const FileChanges seen = watcher->Drain();
      changed = seen.incomplete || std::ranges::count(seen.changes, path, &FileChange::path) > 0;
      if (!changed) absl::SleepFor(kRest);
    }
  }
}

}  // namespace yoke::watch
