// The rows of launches and of their jobs. For this folder and remote_runs only.

#ifndef YOKE_ENGINE_LAUNCHES_RECORDS_H_
#define YOKE_ENGINE_LAUNCHES_RECORDS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "relay/launcher/job.pb.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/call.h"
#include "yoke/store/migrations.h"

namespace yoke {

std::span<const Migration> LaunchMigrations();

struct LaunchRecord {
  api::Launch launch;
  std::string account_id;       // Who created it.
  std::string host_account_id;  // Whose machine runs it.
  std::string token_hash;       // Of the last run's token, until it is used.
  absl::Time deadline;          // For the next word from the relay, unless it has ended.

  // As it was stored, to tell what has changed.
  std::string stored_run_id, stored_state, stored_session_id;
  bool stored_started = false;
};

// `clauses` follow WHERE. A deadline that has passed shows in the result, stored or not.
absl::StatusOr<std::vector<LaunchRecord>> SelectLaunches(Call& call, std::string_view clauses,
                                                         SqlArgs args);

absl::StatusOr<std::optional<LaunchRecord>> SelectLaunch(Call& call, std::string_view clauses,
                                                         SqlArgs args);

// By the start of its id, among those that the caller created or hosts.
absl::StatusOr<LaunchRecord> FindLaunch(Call& call, std::string_view reference);

struct LaunchTask {
  std::string text;
  fleet::RoutingTable routing;  // That of the machine that asked last.
};

absl::Status StoreTask(Call& call, std::string_view launch_id, const LaunchTask& task,
                       std::optional<std::string_view> idempotency_key = std::nullopt,
                       std::string_view request_hash = "");
absl::StatusOr<LaunchTask> LoadTask(Call& call, std::string_view launch_id);

// Stores it, drops the start job of a run that has ended, and tells the listeners and the waiters.
absl::Status SaveLaunch(Call& call, LaunchRecord& record);

// Queues the last run, which was just added, and saves the launch. `start` needs only its task and
// what it resumes.
absl::Status QueueRun(Call& call, LaunchRecord& record, launcher::Start start);

// Ends the last run if no relay has it, and else asks its relay to. Saves the launch.
absl::Status StopRun(Call& call, LaunchRecord& record, std::string_view reason);

absl::Status QueueJob(Call& call, std::string_view account_id, std::string_view machine_id,
                      const launcher::Job& job);

std::string LaunchTopic(std::string_view launch_id);
std::string JobsTopic(std::string_view machine_id);

}  // namespace yoke

#endif  // YOKE_ENGINE_LAUNCHES_RECORDS_H_
