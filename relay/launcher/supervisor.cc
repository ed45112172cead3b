#include "relay/launcher/supervisor.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/file_watcher.h"
#include "base/poll.h"
#include "base/process.h"
#include "base/refusal.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/guard/guard.h"
#include "relay/harness/manifest.h"
#include "relay/hooks/worker_hooks.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/worker_harness.h"
#include "relay/launcher/worker_reader.h"
#include "relay/launcher/worktree.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke {
namespace {

constexpr absl::Duration kGrace = absl::Seconds(2);
constexpr size_t kErrorTailBytes = 16 << 10;
constexpr unsigned kGuardSeconds = 30;  // An agent lets a call through when its hook times out.

// Reads a file as it grows. It keeps the file open, so it follows a rename.
class Tail {
 public:
  void Open(const std::string& path, uint64_t offset) {
    file_ = OpenFile(path, O_RDONLY).value_or(Fd());
    offset_ = offset;
  }
  bool is_open() const { return file_.valid(); }

  void Read(absl::FunctionRef<void(std::string_view)> consume) {
    while (is_open()) {
      const std::string bytes = ReadAt(file_.get(), "a run's file", offset_, 1 << 16).value_or("");
      if (bytes.empty()) return;
      offset_ += bytes.size();
      consume(bytes);
    }
  }

 private:
  Fd file_;
  uint64_t offset_ = 0;
};

absl::StatusOr<const WorkerHarness*> HarnessOf(const launcher::Order& order) {
  const std::string_view surface = order.job().start().selection().surface();
  const WorkerHarness* harness = FindWorkerHarness(surface);
  if (harness == nullptr) return routing::UnsupportedSurface(surface);
  return harness;
}

absl::StatusOr<const GuardHarness*> GuardOf(const launcher::Order& order) {
  const std::string_view surface = order.job().start().selection().surface();
  if (const GuardHarness* guard = FindGuardHarness(surface)) return guard;
  return Refusal("agent_cannot_be_restricted",
                 absl::StrCat(surface, " cannot be kept to reading, editing and testing."),
                 "Name an agent that `yield devices` shows.");
}

class Supervisor {
 public:
  Supervisor(const Runs& runs, std::string id, launcher::Order order, launcher::Progress progress,
             const WorkerHarness& harness)
      : runs_(runs),
        id_(std::move(id)),
        order_(std::move(order)),
        start_(order_.job().start()),
        harness_(harness),
        progress_(std::move(progress)),
        reader_(harness, start_.selection(), std::string(order_.job().launch_id())) {}

  absl::Status Run() {
    // Read again from the start, the output gives the same log.
    ABSL_ASSIGN_OR_RETURN(log_, OpenFile(File("log"), O_WRONLY | O_CREAT | O_TRUNC));
    if (!start_.notice().empty()) Log(absl::StrCat(OneLine(start_.notice()), "\n"));
    if (const absl::Status started = Start(); started.ok()) {
      Follow();
      Conclude();
    } else {
      *progress_.mutable_failure() = FailureOf(started);
    }
    if (progress_.has_failure()) Log(FormatRefusal(RefusalOf(progress_.failure())));
    progress_.set_finished(true);
    *progress_.mutable_finished_at() = ToTimestamp(absl::Now());
    return runs_.WriteProgress(id_, progress_);
  }

 private:
  std::string File(std::string_view name) const { return runs_.File(id_, name); }

  void Log(std::string_view text) { WriteAll(log_.get(), "log", text).IgnoreError(); }

  absl::Status Start() {
    if (watcher_.ok() && !watcher_->Watch(runs_.Directory(id_)).ok()) {
      watcher_ = absl::UnavailableError("No watch is left.");
    }
    if (Exists(File("process"))) return absl::OkStatus();
    if (const auto reason = runs_.StopReason(id_)) return RefusalOf(Cancellation(*reason));
    ABSL_ASSIGN_OR_RETURN(const std::string commit, PrepareWorkspace(start_.workspace()));
    progress_.set_base_commit(start_.base_commit().empty() ? commit : start_.base_commit());
    ABSL_RETURN_IF_ERROR(runs_.WriteProgress(id_, progress_));
    if (!Exists(File("task")))
      ABSL_RETURN_IF_ERROR(WriteFileAtomically(File("task"), start_.task()));
    ABSL_ASSIGN_OR_RETURN(const Fd in, OpenFile(File("task"), O_RDONLY));
    ABSL_ASSIGN_OR_RETURN(const Fd out, OpenFile(File("stdout"), O_WRONLY | O_CREAT | O_APPEND));
    ABSL_ASSIGN_OR_RETURN(const Fd err, OpenFile(File("stderr"), O_WRONLY | O_CREAT | O_APPEND));
    ABSL_ASSIGN_OR_RETURN(
        Subprocess child,
        Subprocess::Start({{SiblingProgram("yoke-worker"), "agent", runs_.home(), id_}},
                          {in.get(), out.get(), err.get()}));
    child_.emplace(std::move(child));
    return absl::OkStatus();
  }

  // Whether the agent has gone, or will never come.
  bool Gone() {
    const std::optional<int> exit_code = child_ ? child_->Wait(absl::InfinitePast()) : std::nullopt;
    if (!progress_.has_process()) {
      const absl::StatusOr<launcher::Process> process = runs_.ReadProcess(id_);
      if (!process.ok()) return !child_ || exit_code;
      *progress_.mutable_process() = *process;
      const absl::StatusOr<FileInfo> written = Stat(File("process"));
      *progress_.mutable_started_at() = ToTimestamp(written.ok() ? written->modified : absl::Now());
    }
    if (child_ && child_->pid() != progress_.process().pid()) {
      child_.reset();  // The child of an earlier supervisor came first.
    }
    if (!child_) return !IsRunning(IdentityOf(progress_.process()));
    if (exit_code) progress_.set_exit_code(*exit_code);
    return exit_code.has_value();
  }

  void Read() {
    const absl::Time now = absl::Now();
    if (!output_.is_open()) output_.Open(File("stdout"), 0);
    output_.Read([&](std::string_view bytes) {
      reader_.ReadOutput(bytes, now);
      Log(reader_.TakeLog());
    });
    if (AwaitsTranscript()) {
      const std::string home = FindManifest(harness_.surface)->Home(CurrentEnvironment());
      const std::string path = harness_.find_transcript(home, reader_.session_id());
      if (!path.empty()) {
        if (watcher_.ok()) watcher_->Watch(std::string(Dirname(path))).IgnoreError();
        transcript_.Open(path, order_.transcript_offset());
      }
    }
    transcript_.Read([&](std::string_view bytes) { reader_.ReadTranscript(bytes, now); });
    Log(reader_.TakeLog());
  }

  bool AwaitsTranscript() const {
    return harness_.find_transcript != nullptr && !transcript_.is_open() &&
           !reader_.session_id().empty();
  }

  std::optional<std::string> Objection() const {
    if (start_.handoff_id().empty()) return std::nullopt;
    return GuardObjection(runs_.Directory(id_), !progress_.served().model().empty());
  }

  void Follow() {
    std::string published = progress_.SerializeAsString();
    absl::Duration search_pause = absl::Milliseconds(10);
    while (!Gone()) {
      Read();
      reader_.Describe(progress_);
      if (progress_.has_process() && !stopped_ &&
          (reader_.must_stop() || runs_.StopReason(id_) || Objection())) {
        stopped_ = true;
        StopProcess(IdentityOf(progress_.process()), kGrace);
        continue;
      }
      // A full disk is no reason to abandon the agent.
      if (progress_.SerializeAsString() != published && runs_.WriteProgress(id_, progress_).ok()) {
        published = progress_.SerializeAsString();
      }
      absl::Duration pause = watcher_.ok() && child_ ? absl::Seconds(1) : absl::Milliseconds(100);
      if (AwaitsTranscript()) pause = search_pause = std::min(search_pause * 1.2, pause);
      AwaitReadable({watcher_.ok() ? watcher_->fd() : -1, child_ ? child_->exit_fd() : -1},
                    absl::Now() + pause);
      if (watcher_.ok()) watcher_->Drain();
    }
  }

  std::string ErrorTail() const {
    const uint64_t size = Stat(File("stderr")).value_or(FileInfo()).size;
    Tail errors;
    errors.Open(File("stderr"), size - std::min<uint64_t>(size, kErrorTailBytes));
    std::string text;
    errors.Read([&](std::string_view bytes) { text.append(bytes); });
    return text;
  }

  void Conclude() {
    Read();
    reader_.Finish(progress_.has_exit_code() ? std::optional(progress_.exit_code()) : std::nullopt,
                   ErrorTail(), absl::Now());
    reader_.Describe(progress_);
    Log(reader_.TakeLog());
    // An agent that finished, or failed for a reason of its own, was not cancelled in time.
    const std::optional<std::string> reason = runs_.StopReason(id_);
    if (reason && !reader_.must_stop() && (stopped_ || progress_.has_failure())) {
      *progress_.mutable_failure() = Cancellation(*reason);
    }
    if (const std::optional<std::string> objection = Objection()) {
      *progress_.mutable_failure() = GuardFailure(*objection, start_.handoff_id());
    }
    const absl::StatusOr<launcher::Changes> changes =
        ReadChanges(std::string(progress_.directory()), std::string(progress_.base_commit()));
    if (changes.ok()) *progress_.mutable_changes() = *changes;
  }

  const Runs& runs_;
  const std::string id_;
  const launcher::Order order_;
  const launcher::Start& start_;
  const WorkerHarness& harness_;
  launcher::Progress progress_;
  WorkerReader reader_;
  absl::StatusOr<FileWatcher> watcher_ = FileWatcher::Create();  // Without one, we poll.
  std::optional<Subprocess> child_;                              // None if the agent was adopted.
  Tail output_, transcript_;
  Fd log_;
  bool stopped_ = false;
};

// A restricted run has the guard in place of Yoke's hooks, which would have it run commands.
absl::StatusOr<std::vector<std::string>> HookOptions(const Runs& runs,
                                                     const launcher::Order& order) {
  const launcher::Start& start = order.job().start();
  if (start.handoff_id().empty()) {
    return PrepareWorkerHooks(*FindManifest(start.selection().surface()),
                              start.workspace().directory());
  }
  ABSL_ASSIGN_OR_RETURN(const GuardHarness* guard, GuardOf(order));
  const std::string& id = order.job().id();
  const std::string judge[] = {SiblingProgram("yoke-worker"), "guard", runs.home(), id};
  return guard->options(HooksAround(judge, runs.Directory(id)));
}

absl::StatusOr<Command> AgentCommand(const Runs& runs, const launcher::Order& order) {
  ABSL_ASSIGN_OR_RETURN(const WorkerHarness* harness, HarnessOf(order));
  const launcher::Start& start = order.job().start();
  const fleet::Selection& selection = start.selection();
  WorkerInvocation invocation{
      .directory = std::string(start.workspace().directory()),
      .session_id = std::string(order.session_id()),
      .resume = !start.resume_session_id().empty(),
      .options = routing::SelectorArguments(
          *routing::FindSurface(selection.surface()),
          {selection.model(), selection.reasoning_effort(), selection.context_window()}),
      .bypass = start.handoff_id().empty(),
  };
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> hooks, HookOptions(runs, order));
  invocation.options.insert(invocation.options.begin(), hooks.begin(), hooks.end());
  Command command{harness->arguments(invocation), invocation.directory};
  command.argv.emplace(command.argv.begin(), order.executable());
  return command;
}

}  // namespace

absl::Status Supervise(const Runs& runs, const std::string& id) {
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockFile(runs.File(id, "supervisor.lock"), /*wait=*/true));
  ABSL_ASSIGN_OR_RETURN(launcher::Progress progress, runs.ReadProgress(id));
  if (progress.finished()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(launcher::Order order, runs.ReadOrder(id));
  ABSL_ASSIGN_OR_RETURN(const WorkerHarness* harness, HarnessOf(order));
  return Supervisor(runs, id, std::move(order), std::move(progress), *harness).Run();
}

absl::Status BecomeAgent(const Runs& runs, const std::string& id) {
  // The lock ends at the exec.
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockFile(runs.File(id, "process.lock"), /*wait=*/true));
  ABSL_ASSIGN_OR_RETURN(const launcher::Progress progress, runs.ReadProgress(id));
  if (Exists(runs.File(id, "process")) || progress.finished() || runs.StopReason(id)) {
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(const launcher::Order order, runs.ReadOrder(id));
  ABSL_ASSIGN_OR_RETURN(const Command command, AgentCommand(runs, order));
  const std::optional<ProcessIdentity> self = IdentifyProcess(getpid());
  if (!self) {
    return Refusal("native_create_failed", "A worker cannot be followed without /proc.",
                   "Mount /proc where the relay runs.");
  }
  ABSL_RETURN_IF_ERROR(runs.WriteProcess(id, *self));
  return Exec(command);
}

absl::Status GuardToolCall(const Runs& runs, const std::string& id) {
  alarm(kGuardSeconds);
  ABSL_ASSIGN_OR_RETURN(const std::string payload, ReadAll(STDIN_FILENO, "the tool call"));
  ABSL_ASSIGN_OR_RETURN(const launcher::Order order, runs.ReadOrder(id));
  ABSL_ASSIGN_OR_RETURN(const GuardHarness* guard, GuardOf(order));
  const std::vector<std::string> tests(order.test_commands().begin(), order.test_commands().end());
  ABSL_RETURN_IF_ERROR(
      JudgeToolCall(*guard, payload, order.job().start().workspace().directory(), tests));
  return WriteAll(STDOUT_FILENO, "the guard's answer", guard->approval);
}

}  // namespace yoke
