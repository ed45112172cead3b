// The runs of one computer, as files that the relay and each run's supervisor share:
//
//   launcher/active/ID     its Progress, until the store has the last of it
//   launcher/runs/ID/      order, task, process, stop, stdout, stderr, log, then progress
//   worktrees/NAME         where workers run

#ifndef YOKE_RELAY_LAUNCHER_RUNS_H_
#define YOKE_RELAY_LAUNCHER_RUNS_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/file.h"
#include "base/process.h"
#include "relay/launcher/job.pb.h"

namespace yoke {

ProcessIdentity IdentityOf(const launcher::Process& process);

// Every method is safe beside the same calls in other threads and processes.
class Runs {
 public:
  static constexpr size_t kLogChunkBytes = size_t{1} << 20;

  // `home` is Yoke's folder on this computer.
  explicit Runs(std::string home) : home_(std::move(home)) {}

  const std::string& home() const { return home_; }
  std::string ActiveDirectory() const;
  std::string WorktreesDirectory() const;
  std::string Directory(std::string_view id) const;
  std::string File(std::string_view id, std::string_view name) const;

  // Names these files. A job that was handed to one set is never handed to another.
  absl::StatusOr<std::string> Identity() const;

  // Held while a run is admitted or a worktree removed, so that the two never meet.
  absl::StatusOr<Fd> LockAdmission() const;

  bool Has(std::string_view id) const;
  absl::Status Add(const launcher::Order& order, const launcher::Progress& progress) const;
  absl::StatusOr<launcher::Order> ReadOrder(std::string_view id) const;

  absl::StatusOr<std::vector<std::string>> Active() const;
  absl::StatusOr<launcher::Progress> ReadProgress(std::string_view id) const;
  absl::Status WriteProgress(std::string_view id, const launcher::Progress& progress) const;

  // The ids and progress of the runs that have not finished.
  absl::StatusOr<std::vector<std::pair<std::string, launcher::Progress>>> Unfinished() const;

  // The store has a finished run's last report, so it is no longer active.
  absl::Status Retire(std::string_view id) const;

  // Written once, by the process that is about to become the agent.
  absl::Status WriteProcess(std::string_view id, const ProcessIdentity& process) const;
  absl::StatusOr<launcher::Process> ReadProcess(std::string_view id) const;

  absl::Status RequestStop(std::string_view id, std::string_view reason) const;
  std::optional<std::string> StopReason(std::string_view id) const;

  absl::StatusOr<launcher::LogChunk> ReadLog(const launcher::ReadLog& query) const;

  // Deletes the files of the runs that were retired before `time`.
  absl::Status ForgetBefore(absl::Time time) const;

 private:
  std::string home_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_RUNS_H_
