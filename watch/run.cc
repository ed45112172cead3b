#include "watch/run.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <memory>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/poll.h"
#include "base/refusal.h"
#include "base/subprocess.h"
#include "base/supervision/supervision.h"
#include "base/terminal.h"
#include "base/text.h"
#include "watch/classifier.h"
#include "watch/digest.h"
#include "watch/progress_line.h"

namespace yoke::watch {
namespace {

constexpr size_t kReadBytes = 256 << 10;  // Stays in the processor's cache from read to scan.
constexpr size_t kPipeBytes = 1 << 20;
constexpr size_t kLastLines = 10;
constexpr absl::Duration kGrace = absl::Seconds(5);
// After the exit, for what the child left behind: a filter finishes, and a daemon never does.
constexpr absl::Duration kLinger = absl::Milliseconds(500);

std::string Seconds(absl::Duration duration) {
  return absl::StrCat(absl::ToDoubleSeconds(duration), "s");
}

class Runner {
 public:
  Runner(const RunPlan& plan, Capture capture, Classifier classifier)
      : plan_(plan),
        capture_(std::move(capture)),
        classifier_(std::move(classifier)),
        digest_(plan.flush_period, plan.wrapper, start_,
                [this](std::string_view body) { capture_.Say(body); }) {}

  int Run() {
    const CapturePaths& paths = capture_.paths();
    capture_.Say(absl::StrCat("writer_pid=", getpid()));
    capture_.Say(absl::StrCat("raw=", paths.raw, " progress=", paths.progress,
                              " argv=", Excerpt(ShellJoin(plan_.argv))));
    int code = plan_.cadence ? Repeat(*plan_.cadence) : RunChild(absl::InfiniteFuture());
    code = stop_code_.value_or(code);

    digest_.Flush(absl::Now());
    if (code != 0 && (digest_.urgent_lines() == 0 || stop_code_)) {
      for (const std::string_view line : classifier_.LastLines(kLastLines)) {
        capture_.Say("last: " + Excerpt(line));
      }
    }
    capture_.Say(absl::StrCat("summary: ",
                              code == 0    ? "succeeded"
                              : stop_code_ ? "stopped"
                                           : "ended badly",
                              " after ", FormatSpan(absl::Now() - start_), " · ",
                              FormatBytes(digest_.bytes())));
    capture_.Say(absl::StrCat(kSentinel, code, " raw=", paths.raw));
    capture_.CloseFiles();
    const absl::Time patience = stop_code_ ? absl::Now() + kGrace : absl::InfiniteFuture();
    while (capture_.stdout_is_behind()) {
      pollfd watched[] = {{signals_.fd(), POLLIN}, {STDOUT_FILENO, POLLOUT}};
      if (!Poll(watched, patience) || watched[0].revents != 0) break;
      capture_.Flush();
    }
    return code;
  }

 private:
  int Repeat(absl::Duration cadence) {
    capture_.Say(absl::StrCat(kCadence, Seconds(cadence), " deadline=", FormatUtc(deadline())));
    for (int attempt = 1;; ++attempt) {
      const absl::Time began = absl::Now();
      const uint64_t bytes_before = digest_.bytes();
      const int code = RunChild(last_attempt_ + StuckAfter(cadence));
      if (code == 0 || not_started_ || stop_code_) return code;
      const std::vector<std::string_view> last = classifier_.LastLines(1);
      const bool spoke = digest_.bytes() > bytes_before && !last.empty();
      capture_.Say(absl::StrCat("waiting: attempt ", attempt, " gave ", code,
                                spoke ? " · " + Excerpt(last[0]) : ""));
      last_attempt_ = absl::Now();
      while (!stop_code_ && absl::Now() < began + cadence) {
        Fd nothing;
        Await(nothing, -1, std::min(began + cadence, deadline()));
        CheckLimits(/*running=*/false);
      }
      if (stop_code_) return code;
    }
  }

  absl::StatusOr<std::pair<Subprocess, Fd>> Start() const {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return SystemError(errno, "start", plan_.argv[0]);
    Fd output(ends[0]);
    const Fd theirs(ends[1]);
    GrowPipe(output, kPipeBytes);
    Environment environment = CurrentEnvironment();
    environment.emplace("PYTHONUNBUFFERED", "1");  // Else a failure would sit in its buffer.
    const int input = isatty(STDIN_FILENO) != 0 ? Streams::kNull : STDIN_FILENO;
    ABSL_ASSIGN_OR_RETURN(Subprocess child,
                          Subprocess::Start({plan_.argv, "", std::move(environment)},
                                            {input, theirs.get(), theirs.get()}));
    return std::pair(std::move(child), std::move(output));
  }

  int RunChild(absl::Time stuck_at) {
    absl::StatusOr<std::pair<Subprocess, Fd>> started = Start();
    if (!started.ok()) {
      not_started_ = true;
      capture_.Say("urgent: " + Excerpt(absl::StrCat(started.status().message(), " ",
                                                     RecoveryHint(started.status()))));
      return kExitNotStarted;
    }
    auto& [child, output] = *started;
    while (!stop_code_ && !Await(output, child.exit_fd(), std::min(stuck_at, CheckLimits(true)))) {
      if (absl::Now() < stuck_at) continue;
      capture_.Say(
          absl::StrCat(kStuck, "this attempt has outlasted the cadence; the deadline stands"));
      stuck_at = absl::InfiniteFuture();
    }
    if (stop_code_) StopGroup(child, output);
    const int code = child.Wait().value_or(0);
    // All that the child wrote fits in the pipe, and is read however slow the disk is.
    const uint64_t enough = digest_.bytes() + kPipeBytes;
    const absl::Time until = absl::Now() + kLinger;
    while (output.valid() && (absl::Now() < until || digest_.bytes() < enough) &&
           AwaitReadable({output.get()}, until)) {
      Read(output);
    }
    classifier_.Finish(
        [&](LineKind kind, std::string_view line) { digest_.Line(kind, line, absl::Now()); });
    return code;
  }

  // The child gets the signal that we got, so that a test runner can print what it has. Whatever
  // outlives it gets TERM, and after the grace, or a second signal, KILL.
  void StopGroup(Subprocess& child, Fd& output) {
    const absl::Time until = absl::Now() + kGrace;
    const auto patient = [&] { return absl::Now() < until && signals_taken_ < 2; };
    AdoptOrphans();  // A container may have nobody else to collect them.
    child.SignalGroup(stop_signal_);
    child.SignalGroup(SIGCONT);
    while (patient() && !Await(output, child.exit_fd(), until)) continue;
    child.Wait(absl::InfinitePast());
    if (stop_signal_ != SIGTERM) child.SignalGroup(SIGTERM);
    while (patient() && ProcessGroupExists(child.pid())) {
      Await(output, -1, absl::Now() + absl::Milliseconds(10));
    }
    child.SignalGroup(SIGKILL);
  }

  // One round of waiting, which deals with output and signals. True if `exit_fd` is readable.
  bool Await(Fd& output, int exit_fd, absl::Time until) {
    until = std::min(until, digest_.Tick(absl::Now()));
    capture_.Flush();
    pollfd watched[] = {{output.get(), POLLIN},
                        {exit_fd, POLLIN},
                        {signals_.fd(), POLLIN},
                        {capture_.stdout_is_behind() ? STDOUT_FILENO : -1, POLLOUT}};
    Poll(watched, until);
    if (watched[0].revents != 0) Read(output);
    if (const int signal = watched[2].revents != 0 ? signals_.Take() : 0) {
      ++signals_taken_;
      Stop(128 + signal, absl::StrCat("signal ", signal), signal);
    }
    return watched[1].revents != 0;
  }

  void Read(Fd& output) {
    const ssize_t size = read(output.get(), buffer_.data(), buffer_.size());
    if (size == 0 || (size < 0 && errno != EINTR)) output.Close();
    if (size <= 0) return;
    const std::string_view bytes(buffer_.data(), size);
    const absl::Time now = absl::Now();
    // First, so that whoever is told of a failure finds it in the raw capture.
    capture_.WriteRaw(bytes);
    digest_.Output(bytes.size(), now);
    classifier_.Feed(bytes,
                     [&](LineKind kind, std::string_view line) { digest_.Line(kind, line, now); });
    capture_.Flush();
  }

  // Stops the run if a limit has passed, and returns when one will.
  absl::Time CheckLimits(bool running) {
    const absl::Time now = absl::Now();
    const absl::Time stall =
        running ? digest_.last_output() + plan_.stall_limit : absl::InfiniteFuture();
    if (now >= deadline())
      Stop(kExitTimeout, "the time limit of " + Seconds(plan_.timeout), SIGTERM);
    if (now >= stall) Stop(kExitStalled, "no output for " + Seconds(plan_.stall_limit), SIGTERM);
    return std::min(deadline(), stall);
  }

  void Stop(int code, std::string_view why, int signal) {
    if (stop_code_) return;
    stop_code_ = code;
    stop_signal_ = signal;
    capture_.Say(absl::StrCat("stopping: ", why));
  }

  absl::Time deadline() const { return start_ + plan_.timeout; }

  const RunPlan& plan_;
  const StopSignals signals_;
  const absl::Time start_ = absl::Now();
  absl::Time last_attempt_ = start_;
  Capture capture_;
  Classifier classifier_;
  Digest digest_;
  std::vector<char> buffer_ = std::vector<char>(kReadBytes);
  std::optional<int> stop_code_;
  int stop_signal_ = SIGTERM;
  int signals_taken_ = 0;
  bool not_started_ = false;
};

}  // namespace

absl::StatusOr<int> RunWatched(const RunPlan& plan) {
  ABSL_ASSIGN_OR_RETURN(
      Classifier classifier,
      Classifier::Create(plan.wrapper.patterns, plan.flush_period == absl::ZeroDuration()));
  ABSL_ASSIGN_OR_RETURN(Capture capture, Capture::Open(plan.wrapper.name, plan.paths));
  Runner runner(plan, std::move(capture), std::move(classifier));
  const Event finished;
  std::jthread heart;
  if (plan.heartbeat) {
    heart = std::jthread([&] {
      do {
        plan.heartbeat();
      } while (!finished.Wait(absl::Minutes(1)));
    });
  }
  const int code = runner.Run();
  finished.Set();
  return code;
}

}  // namespace yoke::watch
