#include "relay/launcher/launcher.h"

#include <fcntl.h>

#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/file.h"
#include "base/id.h"
#include "base/process.h"
#include "base/refusal.h"
#include "base/subprocess.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/ids.h"
#include "relay/launcher/worker_harness.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke {
namespace {

// A job comes from the store, which may be another computer's; its words go into paths and argv.
absl::Status CheckWords(const launcher::Job& job) {
  const launcher::Start& start = job.start();
  const fleet::Selection& selection = start.selection();
  const auto token = [](std::string_view word) {
    return word.empty() || routing::IsModelToken(word);
  };
  if (IsPlainId(job.id()) && IsPlainId(job.launch_id()) && token(start.workspace().branch()) &&
      token(selection.model()) && token(selection.reasoning_effort()) &&
      (start.base_commit().empty() || IsPlainId(start.base_commit())) &&
      (start.resume_session_id().empty() || IsPlainId(start.resume_session_id()))) {
    return absl::OkStatus();
  }
  return Refusal("job_invalid", "The relay was given a job with a malformed id, branch or model.",
                 "Bring Yoke to the same version on the server and on that machine.");
}

std::string FolderName(std::string_view stem, const launcher::Job& job) {
  std::string name = absl::StrCat(stem, "-", ShortLaunchId(job.launch_id()));
  if (const int generation = job.start().workspace().generation(); generation > 0) {
    absl::StrAppend(&name, "-", generation);
  }
  return name;
}

absl::StatusOr<const Manifest*> ManifestOf(const launcher::Job& job) {
  const std::string_view surface = job.start().selection().surface();
  if (FindWorkerHarness(surface) == nullptr) return routing::UnsupportedSurface(surface);
  return FindManifest(surface);
}

}  // namespace

std::string RemoteRunsDirectory() { return CanonicalPath(JoinPath(HomeDirectory(), "yield")); }

launcher::Report FinalReport(const launcher::Job& job, const absl::Status& status) {
  launcher::Report report;
  report.set_job_id(job.id());
  report.set_launch_id(job.launch_id());
  report.mutable_progress()->set_finished(true);
  if (!status.ok()) *report.mutable_progress()->mutable_failure() = FailureOf(status);
  return report;
}

absl::StatusOr<launcher::Workspace> Launcher::Locate(const launcher::Job& job) const {
  ABSL_RETURN_IF_ERROR(CheckWords(job));
  launcher::Workspace workspace = job.start().workspace();
  if (!job.start().handoff_id().empty()) {
    workspace.clear_branch();
    workspace.set_directory(JoinPath(RemoteRunsDirectory(), FolderName("run", job)));
    workspace.set_checkout(workspace.directory());
    return workspace;
  }
  ABSL_ASSIGN_OR_RETURN(const Checkout checkout, host_.find_checkout(job.start()));
  workspace.set_checkout(checkout.root);
  workspace.set_directory(workspace.branch().empty()
                              ? checkout.root
                              : JoinPath(CanonicalPath(runs_.WorktreesDirectory()),
                                         FolderName(Basename(checkout.main_root), job)));
  return workspace;
}

std::optional<launcher::Report> Launcher::Perform(const launcher::Job& job,
                                                  std::string_view connection) const {
  absl::Status status;
  switch (job.kind_case()) {
    case launcher::Job::kStart:
      status = Admit(job, connection);
      if (IsPlainId(job.id()) && runs_.Has(job.id())) return std::nullopt;
      break;
    case launcher::Job::kTerminate:
      status = Terminate(job.terminate());
      break;
    case launcher::Job::kReadLog: {
      absl::StatusOr<launcher::LogChunk> chunk = runs_.ReadLog(job.read_log());
      launcher::Report report = FinalReport(job, chunk.status());
      if (chunk.ok()) *report.mutable_log() = *std::move(chunk);
      return report;
    }
    default:
      status = Refusal("job_invalid", "That machine's relay does not know this kind of job.",
                       "Upgrade Yoke there.");
      break;
  }
  return FinalReport(job, status);
}

absl::Status Launcher::Admit(const launcher::Job& job, std::string_view connection) const {
  ABSL_RETURN_IF_ERROR(CheckWords(job));
  ABSL_ASSIGN_OR_RETURN(const Fd lock, runs_.LockAdmission());
  if (runs_.Has(job.id())) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const Manifest* manifest, ManifestOf(job));
  ABSL_ASSIGN_OR_RETURN(const launcher::Workspace workspace, Locate(job));
  ABSL_RETURN_IF_ERROR(RefuseSecondWorker(job));
  ABSL_ASSIGN_OR_RETURN(AgentProgram program, host_.find_agent(*manifest));

  launcher::Order order;
  *order.mutable_job() = job;
  order.set_connection(connection);
  *order.mutable_job()->mutable_start()->mutable_workspace() = workspace;
  for (const std::string& command : host_.test_commands()) order.add_test_commands(command);
  launcher::Progress progress;
  progress.set_directory(workspace.directory());
  // A branch may start from a linked worktree, which later runs cannot count on.
  const std::optional<Checkout> checkout = FindCheckout(workspace.checkout());
  progress.set_checkout(workspace.branch().empty() || !checkout ? workspace.checkout()
                                                                : checkout->main_root);
  order.set_executable(program.executable);
  const WorkerHarness& harness = *FindWorkerHarness(job.start().selection().surface());
  const std::string resumed(job.start().resume_session_id());
  order.set_session_id(resumed.empty() && harness.takes_session_id ? NewUuid() : resumed);
  if (!resumed.empty() && harness.find_transcript != nullptr) {
    const std::string path = harness.find_transcript(manifest->Home(program.environment), resumed);
    order.set_transcript_offset(static_cast<int64_t>(Stat(path).value_or(FileInfo()).size));
  }
  ABSL_RETURN_IF_ERROR(runs_.Add(order, progress));
  return StartSupervisor(order, std::move(program));
}

absl::Status Launcher::RefuseSecondWorker(const launcher::Job& job) const {
  bool running = IsRunning(IdentityOf(job.start().session_process()));
  ABSL_ASSIGN_OR_RETURN(const auto unfinished, runs_.Unfinished());
  for (const auto& [id, progress] : unfinished) {
    const absl::StatusOr<launcher::Order> other = runs_.ReadOrder(id);
    running = running || (other.ok() && other->job().launch_id() == job.launch_id());
  }
  if (!running) return absl::OkStatus();
  return Refusal("native_turn_running", "That worker's process is still running.",
                 "Wait for it to end. A message reaches it at its next hook.");
}

absl::Status Launcher::StartSupervisor(const launcher::Order& order, AgentProgram program) const {
  const launcher::Job& job = order.job();
  ABSL_ASSIGN_OR_RETURN(const Manifest* manifest, ManifestOf(job));
  const std::string supervisor = SiblingProgram("yoke-worker");
  // The agent inherits this from its supervisor, so that no key is ever written to a file.
  Environment& environment = program.environment;
  for (const auto& [name, value] : manifest->launch_environment) {
    environment[std::string(name)] = value;
  }
  const std::string_view path = GetEnv(environment, "PATH");
  environment["PATH"] = absl::StrCat(Dirname(SiblingProgram("yoke")), ":",
                                     path.empty() ? "/usr/local/bin:/usr/bin:/bin" : path);
  environment["YOKE_MACHINE_HOME"] = runs_.home();
  environment["YOKE_LAUNCH_ID"] = job.launch_id();
  environment["YOKE_LAUNCH_TOKEN"] = job.start().token();

  ABSL_ASSIGN_OR_RETURN(const Fd errors, OpenFile(runs_.File(job.id(), "supervisor.log"),
                                                  O_WRONLY | O_CREAT | O_TRUNC));
  ABSL_ASSIGN_OR_RETURN(
      Subprocess child,
      Subprocess::Start({{supervisor, "supervise", runs_.home(), std::string(job.id())},
                         "/",
                         std::move(environment)},
                        {.err = errors.get()}));
  child.Detach();
  return absl::OkStatus();
}

absl::Status Launcher::EnsureSupervised(const std::string& id) const {
  ABSL_ASSIGN_OR_RETURN(const Fd admission, runs_.LockAdmission());
  ABSL_ASSIGN_OR_RETURN(Fd lock, [&]() -> absl::StatusOr<Fd> {
    absl::StatusOr<Fd> free = LockFile(runs_.File(id, "supervisor.lock"), /*wait=*/false);
    return absl::IsUnavailable(free.status()) ? Fd() : std::move(free);
  }());
  if (!lock.valid()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(launcher::Progress progress, runs_.ReadProgress(id));
  if (progress.finished()) return absl::OkStatus();

  absl::Status started = [&]() -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const launcher::Order order, runs_.ReadOrder(id));
    ABSL_ASSIGN_OR_RETURN(const Manifest* manifest, ManifestOf(order.job()));
    ABSL_ASSIGN_OR_RETURN(AgentProgram program, host_.find_agent(*manifest));
    return StartSupervisor(order, std::move(program));
  }();
  if (started.ok()) return started;
  // Nothing can supervise it. Once no agent lives or can start, that is the run's failure.
  ABSL_ASSIGN_OR_RETURN(const Fd gate, LockFile(runs_.File(id, "process.lock"), /*wait=*/true));
  const absl::StatusOr<launcher::Process> process = runs_.ReadProcess(id);
  if (process.ok() && IsRunning(IdentityOf(*process))) return started;
  progress.set_finished(true);
  *progress.mutable_failure() = FailureOf(started);
  progress.mutable_failure()->set_code("native_create_failed");
  return runs_.WriteProgress(id, progress);
}

absl::Status Launcher::Terminate(const launcher::Terminate& terminate) const {
  if (IsPlainId(terminate.run_id()) && runs_.Has(terminate.run_id())) {
    ABSL_RETURN_IF_ERROR(runs_.RequestStop(terminate.run_id(), terminate.reason()));
  } else if (terminate.process().pid() > 1) {
    StopProcess(IdentityOf(terminate.process()), absl::Seconds(2));
  }
  return absl::OkStatus();
}

}  // namespace yoke
