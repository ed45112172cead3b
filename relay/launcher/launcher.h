// Carries out the jobs that a relay is given.

#ifndef YOKE_RELAY_LAUNCHER_LAUNCHER_H_
#define YOKE_RELAY_LAUNCHER_LAUNCHER_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/environment.h"
#include "base/git.h"
#include "relay/harness/manifest.h"
#include "relay/launcher/job.pb.h"
#include "relay/launcher/runs.h"

namespace yoke {

struct AgentProgram {
  std::string executable;
  Environment environment;  // What this computer lets the agent see.
};

// What a launcher must ask of the computer's configuration. Each is asked anew each time.
struct LauncherHost {
  // The checkout to work in or from. Refuses one that is not registered here for the project.
  std::function<absl::StatusOr<Checkout>(const launcher::Start&)> find_checkout;
  std::function<absl::StatusOr<AgentProgram>(const Manifest&)> find_agent;
  // What a restricted run may run as the project's tests, besides the usual runners.
  std::function<std::vector<std::string>()> test_commands;
};

// Thread-safe.
class Launcher {
 public:
  Launcher(Runs runs, LauncherHost host) : runs_(std::move(runs)), host_(std::move(host)) {}

  const Runs& runs() const { return runs_; }

  const LauncherHost& host() const { return host_; }

  // Where a start would run, if this computer accepts it. It changes nothing.
  absl::StatusOr<launcher::Workspace> Locate(const launcher::Job& job) const;

  // A start that was admitted, now or earlier, has no report here: it reports as a run. Doing any
  // job twice is harmless.
  std::optional<launcher::Report> Perform(const launcher::Job& job,
                                          std::string_view connection) const;

  // Gives an unfinished run a supervisor, if it has none.
  absl::Status EnsureSupervised(const std::string& id) const;

 private:
  absl::Status Admit(const launcher::Job& job, std::string_view connection) const;
  absl::Status RefuseSecondWorker(const launcher::Job& job) const;
  absl::Status StartSupervisor(const launcher::Order& order, AgentProgram program) const;
  absl::Status Terminate(const launcher::Terminate& terminate) const;

  const Runs runs_;
  const LauncherHost host_;
};

// Where restricted runs get their folders. Canonical.
std::string RemoteRunsDirectory();

// The report of a job that needs no run, or that failed before it had one.
launcher::Report FinalReport(const launcher::Job& job, const absl::Status& status);

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_LAUNCHER_H_
