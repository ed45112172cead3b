#include "yoke/daemon/capture/following.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/memory/release.h"
#include "base/registry.h"
#include "relay/capture/live_turn.h"
#include "relay/capture/privacy.h"
#include "yoke/client/capture/sync.h"
#include "yoke/config/home.h"

namespace yoke {
namespace {

// File events are not delivered on every file system.
constexpr absl::Duration kScanEvery = absl::Minutes(2);
constexpr absl::Duration kScanUnwatchedEvery = absl::Seconds(5);
constexpr absl::Duration kCheckInEvery = absl::Minutes(1);
constexpr absl::Duration kCheckProcessesEvery = absl::Seconds(5);
constexpr absl::Duration kSettleAfter = absl::Seconds(2);

void Tell(const LiveTurn& event) {
  // Lines from just before a pause may be read during it, when the files are no longer ours to see.
  const absl::StatusOr<Privacy> privacy = ReadPrivacy(MachineHome());
  if (!privacy.ok() || !privacy->Allows(event.session.folder(), absl::Now())) return;
  for (const LiveTurnObserver& observer : Registered<LiveTurnObserver>::All()) {
    observer.notify(event);
  }
}

}  // namespace

Following::Offline::Offline(const CaptureLogin& login)
    : capturer(MachineHome(), AgentHomes(login.agent_homes), uplink) {}

Following::Following(CaptureLogin login, std::shared_ptr<Client> client, Follower follower,
                     std::function<bool()> cancelled)
    : login_(std::move(login)),
      client_(std::move(client)),
      cancelled_(std::move(cancelled)),
      follower_(std::move(follower)),
      uplink_(*client_),
      capturer_(MachineHome(), AgentHomes(login_.agent_homes), uplink_),
      live_turns_(login_.since) {}

absl::Time Following::Round(const Config& config) {
  FollowedChanges changes = follower_.Drain();
  if (changes.lost || changes.settings) scan_at_ = absl::InfinitePast();
  const bool scanning = absl::Now() >= scan_at_;
  const bool busy = scanning || changes.processes || !changes.found.files.empty();
  const Discovery written = changes.found;

  if (!offline_ || scanning) {
    absl::Status status;
    if (!offline_) status = CaptureChanges(std::move(changes));
    if (status.ok() && scanning) status = CaptureAll();
    if (status.ok()) status = Upkeep(config, busy);
    store_problem_ = absl::IsCancelled(status) ? absl::OkStatus() : status;
    if (status.ok()) {
      offline_.reset();
      backoff_.Reset();
    } else {
      scan_at_ = absl::Now() + backoff_.Next();
      if (!offline_) offline_.emplace(login_);
    }
  }
  if (!offline_) return std::min({scan_at_, check_in_at_, settle_at_, processes_at_});
  // What fails here fails again, and is reported, when the store is back.
  offline_->capturer.Capture(written, Options(/*following=*/true, /*just_written=*/true))
      .IgnoreError();
  return scan_at_;
}

absl::Status Following::problem() const {
  absl::Status first = store_problem_;
  first.Update(file_problem_);
  first.Update(follower_.unwatched());
  return first;
}

absl::StatusOr<api::CaptureSyncResult> Following::Sync(const Config& config,
                                                       const api::CaptureSyncRequest& request) {
  if (!offline_) CaptureChanges(follower_.Drain()).IgnoreError();  // The pass below tries again.
  absl::StatusOr<api::CaptureSyncResult> result =
      SyncWith(capturer_, login_, request, Options(/*following=*/false, /*just_written=*/false));
  if (result.ok()) {
    store_problem_ = absl::OkStatus();
    if (result->problems().empty()) file_problem_ = absl::OkStatus();
    Upkeep(config, /*processes_changed=*/true).IgnoreError();
  }
  if (!result.ok() || offline_) scan_at_ = absl::InfinitePast();
  ReleaseFreeMemory();
  return result;
}

void Following::SignOff(const Config& config) {
  if (!offline_) uplink_.CheckIn(config, /*following=*/false).IgnoreError();
}

PassOptions Following::Options(bool following, bool just_written) {
  return {.following = following,
          .on_step =
              [this, just_written](const capture::Append& step, bool continues) {
                live_turns_.Observe(step, just_written && continues, absl::Now(), Tell);
              },
          .cancelled = cancelled_};
}

absl::Status Following::CaptureChanges(FollowedChanges changes) {
  if (changes.lost || changes.settings) scan_at_ = absl::InfinitePast();
  if (changes.titles) {
    for (const FileKey& key : capturer_.ReloadTitles()) {
      if (std::optional<SessionFile> file = capturer_.Restamp(key)) changes.found.Add(*file);
    }
  }
  if (!changes.found.files.empty()) {
    // Until a scan has caught up, what is unread may be old.
    const bool caught_up = absl::Now() < scan_at_;
    ABSL_RETURN_IF_ERROR(Capture(std::move(changes.found), Options(/*following=*/true, caught_up)));
  }
  if (absl::Now() < settle_at_) return absl::OkStatus();
  settle_at_ = absl::InfiniteFuture();
  Discovery quiet;
  for (const FileKey& key : std::exchange(unsettled_, {})) {
    if (std::optional<SessionFile> file = capturer_.Restamp(key)) quiet.Add(*std::move(file));
  }
  return Capture(std::move(quiet), Options(/*following=*/false, /*just_written=*/true));
}

absl::Status Following::CaptureAll() {
  const absl::StatusOr<Fd> lock = LockImport(/*wait=*/false);
  if (!lock.ok() && absl::IsUnavailable(lock.status())) {
    scan_at_ = absl::Now() + absl::Milliseconds(200);
    return absl::OkStatus();
  }
  Discovery found = follower_.Scan();
  scan_at_ = absl::Now() + (follower_.unwatched().ok() ? kScanEvery : kScanUnwatchedEvery);
  if (const absl::StatusOr<Privacy> privacy = ReadPrivacy(MachineHome());
      privacy.ok() && privacy->IsPaused(absl::Now())) {
    scan_at_ = std::min(scan_at_, privacy->pauses.back().until);
  }
  capturer_.Invalidate();
  file_problem_ = absl::OkStatus();
  const absl::Status status =
      Capture(std::move(found), Options(/*following=*/false, /*just_written=*/false));
  ReleaseFreeMemory();
  return status;
}

absl::Status Following::Capture(Discovery found, const PassOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const PassReport report, capturer_.Capture(std::move(found), options));
  if (!report.problems.empty()) file_problem_ = report.problems.front();
  for (const SessionFile& file : report.unsettled) {
    if (!options.following) break;
    if (std::ranges::count(unsettled_, file.key()) == 0) unsettled_.push_back(file.key());
    settle_at_ = absl::Now() + kSettleAfter;
  }
  if (report.bytes > int64_t{1} << 20) ReleaseFreeMemory();
  return absl::OkStatus();
}

absl::Status Following::Upkeep(const Config& config, bool processes_changed) {
  const absl::Time now = absl::Now();
  if (processes_changed || now >= processes_at_) {
    ABSL_ASSIGN_OR_RETURN(const bool any, capturer_.ReportProcesses());
    processes_at_ = any ? now + kCheckProcessesEvery : absl::InfiniteFuture();
  }
  if (now < check_in_at_) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(uplink_.CheckIn(config, /*following=*/true));
  check_in_at_ = now + kCheckInEvery;
  return absl::OkStatus();
}

}  // namespace yoke
