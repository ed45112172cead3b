// Running other programs, never through a shell. A child inherits its three standard streams and no
// other descriptor, and starts with default signal handling.

#ifndef YOKE_BASE_SUBPROCESS_H_
#define YOKE_BASE_SUBPROCESS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/process.h"

namespace yoke {

struct Command {
  std::vector<std::string> argv;           // A bare argv[0] is looked up on the child's PATH.
  std::string directory;                   // Empty: ours.
  std::optional<Environment> environment;  // Absent: ours.
};

// Where each standard stream goes: a descriptor of ours, kNull or kPipe.
struct Streams {
  static constexpr int kNull = -1;
  static constexpr int kPipe = -2;

  int in = kNull;
  int out = kNull;
  int err = kNull;
};

// A child that leads a session and process group of its own. Unless it was waited for or detached,
// the destructor kills the group.
class Subprocess {
 public:
  // A missing program is `program_not_found`.
  static absl::StatusOr<Subprocess> Start(const Command& command, Streams streams);

  Subprocess(Subprocess&& other) noexcept;
  Subprocess& operator=(Subprocess&&) = delete;
  ~Subprocess();

  int pid() const { return pid_; }

  // Our ends of the streams that asked for kPipe.
  Fd& in() { return in_; }
  Fd& out() { return out_; }
  Fd& err() { return err_; }

  // Readable once the child has exited.
  int exit_fd() const { return exit_fd_.get(); }

  // The next line of out(), without its newline. absl::IsOutOfRange at the end of the output or
  // past `max_bytes`; absl::IsDeadlineExceeded at the deadline.
  absl::StatusOr<std::string> ReadLine(absl::Time deadline, size_t max_bytes = kDefaultReadLimit);

  void SignalGroup(int signal) const;

  // The exit code, 128 + N after signal N, or nothing at the deadline.
  std::optional<int> Wait(absl::Time deadline = absl::InfiniteFuture());

  // Lets the child outlive this object and this process.
  void Detach();

 private:
  Subprocess() = default;

  int pid_ = 0;
  std::optional<int> exit_code_;
  Fd exit_fd_, in_, out_, err_;
  std::string unread_;
};

struct RunOptions {
  std::string_view input;
  absl::Duration timeout = absl::Minutes(10);
  size_t max_output_bytes = size_t{1} << 30;
};

struct RunResult {
  int exit_code = 0;
  std::string out;
  std::string err;
};

// Runs to the end, feeding the input while it reads the output. Any exit code is a result; a
// timeout
// (`program_timed_out`) or too much output kills the group and is an error.
absl::StatusOr<RunResult> Run(const Command& command, const RunOptions& options = {});

// Run(), returning the output. A non-zero exit is `program_failed`, with the end of stderr.
absl::StatusOr<std::string> RunForOutput(const Command& command, const RunOptions& options = {});

// Replaces this process, keeping its terminal and streams. Returns only on failure.
absl::Status Exec(const Command& command);

}  // namespace yoke

#endif  // YOKE_BASE_SUBPROCESS_H_
