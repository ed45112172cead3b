// Takes this computer's jobs from the store, and reports on its runs.

#include "relay/launcher/launcher.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "base/backoff.h"
#include "base/file_watcher.h"
#include "base/thread_pool.h"
#include "base/timestamp.h"
#include "relay/launcher/ids.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/config/config.h"
#include "yoke/daemon/launcher/host.h"
#include "yoke/daemon/launcher/settings.h"
#include "yoke/daemon/launcher/transit.h"
#include "yoke/daemon/service.h"

namespace yoke {
namespace {

constexpr absl::Duration kPollPatience = absl::Seconds(50);
constexpr absl::Duration kSupervisorCheck = absl::Seconds(1);
constexpr absl::Duration kLogRetention = absl::Hours(30 * 24);
// So that a silent server does not hold up the daemon's stop for long.
constexpr absl::Duration kReportTimeout = absl::Seconds(15);

class LauncherService : public Service {
 public:
  explicit LauncherService(Daemon& daemon)
      : daemon_(daemon),
        launcher_(Runs(MachineHome()), HostFromConfig([&daemon] { return daemon.config(); })) {}

  void Run() override {
    std::thread reporter(&LauncherService::KeepReporting, this);
    KeepTaking();
    reporter.join();
  }

 private:
  const Runs& runs() const { return launcher_.runs(); }
  int LeaseSeconds() { return static_cast<int>(daemon_.config()->Get(kLaunchLeaseSeconds)); }

  void KeepTaking() {
    Backoff backoff;
    while (!daemon_.stopping().IsSet()) {
      const std::shared_ptr<const Config> config = daemon_.config();
      const absl::Status status = TakeOnce(config->active);
      if (daemon_.stopping().IsSet()) return;
      daemon_.Report("launcher", status);
      if (status.ok()) {
        backoff.Reset();
      } else {
        daemon_.Sleep(backoff.Next(), config.get());
      }
    }
  }

  absl::Status TakeOnce(const std::string& connection) {
    ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<Client> client, daemon_.client(connection));
    api::TakeJobsRequest request;
    ABSL_ASSIGN_OR_RETURN(*request.mutable_holder(), runs().Identity());
    {  // Before the runs are listed, since a slow start becomes one.
      const absl::MutexLock lock(mutex_);
      request.mutable_held()->Assign(slow_jobs_.begin(), slow_jobs_.end());
    }
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> held, runs().Active());
    request.mutable_held()->Add(held.begin(), held.end());
    request.set_lease_seconds(LeaseSeconds());
    *request.mutable_patience() = ToDurationMessage(kPollPatience);
    ABSL_ASSIGN_OR_RETURN(const auto list,
                          client->Call<api::JobList>("launches.jobs.take", request));
    for (const launcher::Job& job : list.jobs()) {
      if (job.has_pack() || job.has_conclude() || job.start().has_arrival()) {
        BeginSlowJob(job, connection);
      } else {
        ABSL_RETURN_IF_ERROR(StopArrival(job.terminate()));
        ABSL_RETURN_IF_ERROR(SendOne(connection, launcher_.Perform(job, connection)));
      }
    }
    return absl::OkStatus();
  }

  // A job that copies files holds up no other. Unless it reports, it is handed out again.
  void BeginSlowJob(const launcher::Job& job, const std::string& connection) {
    const absl::MutexLock lock(mutex_);
    if (!slow_jobs_.insert(job.id()).second) return;
    pool_.Run([this, job, connection] {
      const absl::Status status = DoSlowJob(job, connection);
      daemon_.Report("moving work", status);
      if (!status.ok()) daemon_.Sleep(absl::Seconds(5));
      const absl::MutexLock done(mutex_);
      slow_jobs_.erase(job.id());
    });
  }

  absl::Status DoSlowJob(launcher::Job job, const std::string& connection) {
    ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<Client> client, daemon_.client(connection));
    const std::shared_ptr<const Config> config = daemon_.config();
    const Transit transit{*client, connection, *config, launcher_};
    launcher::Parcel parcel;
    absl::Status status = job.has_pack()       ? PackWork(transit, job, parcel)
                          : job.has_conclude() ? ConcludeRemoteRun(transit, job.conclude())
                                               : ReceiveWork(transit, job);
    if (absl::IsUnavailable(status)) return status;
    if (job.has_start() && status.ok()) {
      return SendOne(connection, launcher_.Perform(job, connection));
    }
    launcher::Report report = FinalReport(job, status);
    *report.mutable_parcel() = parcel;
    return SendOne(connection, std::move(report));
  }

  // Its supervisor finds the request before it starts the agent.
  absl::Status StopArrival(const launcher::Terminate& terminate) {
    const absl::MutexLock lock(mutex_);
    if (!IsPlainId(terminate.run_id()) || !slow_jobs_.contains(terminate.run_id())) {
      return absl::OkStatus();
    }
    ABSL_RETURN_IF_ERROR(MakeDirectories(runs().Directory(terminate.run_id())));
    return runs().RequestStop(terminate.run_id(), terminate.reason());
  }

  absl::Status SendOne(const std::string& connection, std::optional<launcher::Report> report) {
    if (!report) return absl::OkStatus();
    api::ReportJobsRequest reports;
    *reports.add_reports() = *std::move(report);
    return Send(connection, reports);
  }

  absl::Status Send(const std::string& connection, api::ReportJobsRequest& reports) {
    ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<Client> client, daemon_.client(connection));
    reports.set_lease_seconds(LeaseSeconds());
    ABSL_ASSIGN_OR_RETURN(const auto result,
                          client->Call<api::ReportJobsResult>("launches.jobs.report", reports,
                                                              {.timeout = kReportTimeout}));
    for (const std::string& id : result.disowned()) {
      launcher::Job stop;
      stop.mutable_terminate()->set_run_id(id);
      stop.mutable_terminate()->set_reason("its launch was closed while this relay was silent");
      launcher_.Perform(stop, connection);
    }
    return absl::OkStatus();
  }

  void KeepReporting() {
    absl::StatusOr<FileWatcher> watcher = FileWatcher::Create();
    const bool watching = watcher.ok() && MakeDirectories(runs().ActiveDirectory()).ok() &&
                          watcher->Watch(runs().ActiveDirectory()).ok();
    Backoff backoff(absl::Milliseconds(200), absl::Seconds(10));
    absl::Time next_cleaning = absl::Now() + absl::Minutes(1);
    while (true) {
      if (watching) watcher->Drain();
      absl::Status status = ReportOnce();
      if (absl::Now() >= next_cleaning) {
        next_cleaning = absl::Now() + absl::Hours(24);
        status.Update(runs().ForgetBefore(absl::Now() - kLogRetention));
      }
      daemon_.Report("launch reports", status);
      if (status.ok()) backoff.Reset();
      const absl::Duration pause = !watching        ? absl::Milliseconds(250)
                                   : known_.empty() ? absl::Minutes(1)
                                                    : kSupervisorCheck;
      if (!daemon_.Sleep(status.ok() ? pause : backoff.Next(), nullptr,
                         watching ? watcher->fd() : -1)) {
        return;
      }
    }
  }

  // Sends each run's progress if it has changed, or its lease needs renewing.
  absl::Status ReportOnce() {
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> active, runs().Active());
    std::erase_if(known_,
                  [&](const auto& run) { return !std::ranges::binary_search(active, run.first); });
    absl::Status status;
    std::map<std::string, api::ReportJobsRequest> by_connection;
    for (const std::string& id : active) status.Update(Examine(id, by_connection));
    for (auto& [connection, reports] : by_connection) {
      const absl::Time now = absl::Now();
      const absl::Status sent = Send(connection, reports);
      status.Update(sent);
      if (!sent.ok()) continue;
      for (const launcher::Report& report : reports.reports()) {
        KnownRun& run = known_[std::string(report.job_id())];
        run.sent = report.progress().SerializeAsString();
        run.sent_at = now;
        if (report.progress().finished()) status.Update(runs().Retire(report.job_id()));
      }
    }
    return status;
  }

  absl::Status Examine(const std::string& id,
                       std::map<std::string, api::ReportJobsRequest>& by_connection) {
    const absl::Time now = absl::Now();
    if (!known_.contains(id)) {
      ABSL_ASSIGN_OR_RETURN(const launcher::Order order, runs().ReadOrder(id));
      // A supervisor that was only just started has not taken its lock yet.
      known_[id] = {std::string(order.job().launch_id()), std::string(order.connection()), now};
    }
    KnownRun& run = known_[id];
    absl::Status supervised;
    if (absl::AbsDuration(now - run.checked_at) >= kSupervisorCheck) {
      run.checked_at = now;
      supervised = launcher_.EnsureSupervised(id);
    }
    ABSL_ASSIGN_OR_RETURN(launcher::Progress progress, runs().ReadProgress(id));
    if (progress.finished() || progress.SerializeAsString() != run.sent ||
        absl::AbsDuration(now - run.sent_at) >= absl::Seconds(LeaseSeconds()) / 3) {
      launcher::Report& report = *by_connection[run.connection].add_reports();
      report.set_job_id(id);
      report.set_launch_id(run.launch_id);
      *report.mutable_progress() = std::move(progress);
    }
    return supervised;
  }

  struct KnownRun {
    std::string launch_id, connection;
    absl::Time checked_at;
    std::string sent;
    absl::Time sent_at;
  };

  Daemon& daemon_;
  const Launcher launcher_;
  std::map<std::string, KnownRun> known_;  // The reporter's own.
  absl::Mutex mutex_;
  std::set<std::string> slow_jobs_;
  ThreadPool pool_{4};  // Last, so that its work ends first.
};

const Registered<DaemonService> kService({"launcher", &NewService<LauncherService>});

}  // namespace
}  // namespace yoke
