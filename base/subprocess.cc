#include "base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/poll.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

// A command in the form that exec takes.
struct Image {
  static absl::StatusOr<Image> Of(const Command& command) {
    const std::string& name = command.argv.at(0);
    const Environment environment = command.environment.value_or(CurrentEnvironment());
    const std::string_view path = GetEnv(environment, "PATH");
    Image image;
    image.program =
        absl::StrContains(name, '/')
            ? name
            : FindExecutable(name, path.empty() ? "/usr/local/bin:/usr/bin:/bin" : path);
    if (image.program.empty()) {
      return Refusal("program_not_found", absl::StrCat(name, " is not on PATH."),
                     absl::StrCat("Install ", name, ", or add its folder to PATH."),
                     absl::StatusCode::kNotFound);
    }
    for (const auto& [key, value] : environment) {
      image.variables.push_back(absl::StrCat(key, "=", value));
    }
    return image;
  }

  std::string program;
  std::vector<std::string> variables;
};

std::vector<char*> Pointers(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Appends what can be read now, and closes the pipe at its end.
void Drain(Fd& pipe, std::string& bytes) {
  char buffer[1 << 16];
  const ssize_t count = TEMP_FAILURE_RETRY(read(pipe.get(), buffer, sizeof buffer));
  if (count > 0) {
    bytes.append(buffer, count);
  } else {
    pipe.Close();
  }
}

}  // namespace

absl::StatusOr<Subprocess> Subprocess::Start(const Command& command, Streams streams) {
  ABSL_ASSIGN_OR_RETURN(const Image image, Image::Of(command));
  // A child that stops reading must give us an error, not end us.
  if (streams.in == Streams::kPipe) std::signal(SIGPIPE, SIG_IGN);

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy = [&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  };

  Subprocess child;
  Fd* const ours[] = {&child.in_, &child.out_, &child.err_};
  const int wanted[] = {streams.in, streams.out, streams.err};
  Fd theirs[3];
  for (int stream = 0; stream < 3; ++stream) {
    int source = wanted[stream];
    if (source == Streams::kNull) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
      continue;
    }
    if (source == Streams::kPipe) {
      int ends[2];
      if (pipe2(ends, O_CLOEXEC) != 0) return SystemError(errno, "start", image.program);
      source = ends[stream == 0 ? 0 : 1];
      theirs[stream] = Fd(source);
      *ours[stream] = Fd(ends[stream == 0 ? 1 : 0]);
    }
    posix_spawn_file_actions_adddup2(&actions, source, stream);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  if (!command.directory.empty()) {
    if (!IsDirectory(command.directory)) return SystemError(ENOENT, "enter", command.directory);
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  }
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  if (const int error =
          posix_spawn(&pid, image.program.c_str(), &actions, &attributes,
                      Pointers(command.argv).data(), Pointers(image.variables).data())) {
    return SystemError(error, "start", image.program);
  }
  child.pid_ = pid;
  child.exit_fd_ = Fd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!child.exit_fd_.valid()) return SystemError(errno, "follow", image.program);
  return child;
}

Subprocess::Subprocess(Subprocess&& other) noexcept
    : pid_(std::exchange(other.pid_, 0)),
      exit_code_(other.exit_code_),
      exit_fd_(std::move(other.exit_fd_)),
      in_(std::move(other.in_)),
      out_(std::move(other.out_)),
      err_(std::move(other.err_)),
      unread_(std::move(other.unread_)) {}

Subprocess::~Subprocess() {
  if (pid_ == 0 || exit_code_) return;
  SignalGroup(SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

absl::StatusOr<std::string> Subprocess::ReadLine(absl::Time deadline, size_t max_bytes) {
  size_t searched = 0;
  size_t end = 0;
  while ((end = unread_.find('\n', searched)) == std::string::npos) {
    searched = unread_.size();
    if (!out_.valid() && !unread_.empty()) return std::exchange(unread_, "");
    if (!out_.valid()) return absl::OutOfRangeError("The program closed its output.");
    if (searched > max_bytes) return absl::OutOfRangeError("The program wrote an endless line.");
    if (!AwaitReadable({out_.get()}, deadline)) {
      return absl::DeadlineExceededError("The program did not answer in time.");
    }
    Drain(out_, unread_);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

void Subprocess::SignalGroup(int signal) const {
  if (pid_ != 0) kill(-pid_, signal);
}

std::optional<int> Subprocess::Wait(absl::Time deadline) {
  if (!exit_code_ && pid_ != 0 && AwaitReadable({exit_fd()}, deadline)) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_code_;
}

void Subprocess::Detach() {
  const int pid = std::exchange(pid_, 0);
  if (pid == 0 || exit_code_) return;
  // Reaps it if we outlive it.
  std::thread([pid] { TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0)); }).detach();
}

absl::StatusOr<RunResult> Run(const Command& command, const RunOptions& options) {
  std::string_view input = options.input;
  ABSL_ASSIGN_OR_RETURN(Subprocess child,
                        Subprocess::Start(command, {input.empty() ? Streams::kNull : Streams::kPipe,
                                                    Streams::kPipe, Streams::kPipe}));
  if (!input.empty()) fcntl(child.in().get(), F_SETFL, O_NONBLOCK);
  const absl::Time deadline = absl::Now() + options.timeout;
  RunResult result;
  while (true) {
    pollfd polled[] = {{child.out().get(), POLLIN, 0},
                       {child.err().get(), POLLIN, 0},
                       {child.in().get(), POLLOUT, 0},
                       {child.exit_fd(), POLLIN, 0}};
    if (!Poll(polled, deadline) || absl::Now() > deadline) {
      return Refusal("program_timed_out",
                     absl::StrCat(command.argv[0], " did not finish within ",
                                  FormatSpan(options.timeout), "."),
                     absl::StrCat("Run it yourself to see why: ", ShellJoin(command.argv)),
                     absl::StatusCode::kDeadlineExceeded);
    }
    if (polled[0].revents != 0) Drain(child.out(), result.out);
    if (polled[1].revents != 0) Drain(child.err(), result.err);
    if (polled[2].revents != 0) {
      const ssize_t count = write(child.in().get(), input.data(), input.size());
      if (count > 0) input.remove_prefix(count);
      if (input.empty() || (count < 0 && errno != EAGAIN && errno != EINTR)) child.in().Close();
    }
    if (result.out.size() + result.err.size() > options.max_output_bytes) {
      return Refusal(
          "program_output_too_large",
          absl::StrCat(command.argv[0], " wrote more than ", options.max_output_bytes, " bytes."),
          absl::StrCat("Run it yourself to see why: ", ShellJoin(command.argv)));
    }
    // A grandchild may hold the pipes open for ever, so the child's exit ends the run as soon as
    // they are empty.
    if (polled[3].revents != 0 &&
        !AwaitReadable({child.out().get(), child.err().get()}, absl::InfinitePast())) {
      result.exit_code = child.Wait().value_or(1);
      return result;
    }
  }
}

absl::StatusOr<std::string> RunForOutput(const Command& command, const RunOptions& options) {
  ABSL_ASSIGN_OR_RETURN(RunResult result, Run(command, options));
  if (result.exit_code == 0) return std::move(result.out);
  const std::string_view err = result.err;
  return Refusal("program_failed",
                 absl::StrCat(Basename(command.argv[0]), " exited with ", result.exit_code, ": ",
                              OneLine(err.substr(err.size() - std::min<size_t>(err.size(), 500)))),
                 absl::StrCat("Run it yourself to see why: ", ShellJoin(command.argv)));
}

absl::Status Exec(const Command& command) {
  ABSL_ASSIGN_OR_RETURN(const Image image, Image::Of(command));
  if (!command.directory.empty() && chdir(command.directory.c_str()) != 0) {
    return SystemError(errno, "enter", command.directory);
  }
  std::signal(SIGPIPE, SIG_DFL);
  execve(image.program.c_str(), Pointers(command.argv).data(), Pointers(image.variables).data());
  return SystemError(errno, "start", image.program);
}

}  // namespace yoke
