#include "yoke/daemon/hooks/channel.h"

#include <memory>
#include <mutex>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/backoff.h"
#include "yoke/api/messages/messages.pb.h"
#include "yoke/hook/uplink.h"

namespace yoke {
namespace {

// Reports of tool use gather for this long, so that many share one transaction.
constexpr absl::Duration kGathering = absl::Milliseconds(50);
// A lone process may have added to the outbox without telling us.
constexpr absl::Duration kIdleRound = absl::Seconds(15);

absl::Duration Patience(bool remote) { return absl::Milliseconds(remote ? 250 : 1200); }

}  // namespace

HookChannel::HookChannel(Daemon& daemon, const Connection& connection)
    : daemon_(daemon),
      connection_(connection.name),
      remote_(connection.transport != Connection::kLocal),
      sender_(&HookChannel::Send, this) {
  if (remote_) listener_ = std::jthread(&HookChannel::Listen, this);
}

void HookChannel::Synchronise(HookHost::Urgency urgency) {
  if (urgency != HookHost::Urgency::kAwaited) {
    if (urgency == HookHost::Urgency::kNow) urgent_.Set();
    work_.Set();
    return;
  }
  std::unique_lock lock(mutex_);
  const uint64_t ticket = ++asked_;
  urgent_.Set();
  work_.Set();
  if (slow_ || (remote_ && absl::Now() - round_began_ > Patience(remote_))) return;
  if (!round_ended_.wait_for(lock, absl::ToChronoMilliseconds(Patience(remote_)),
                             [&] { return served_ >= ticket; })) {
    slow_ = remote_;
  }
}

absl::Status HookChannel::SendOnce(bool refresh) {
  if (!daemon_.config()->connections.contains(connection_)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<Client> client, daemon_.client(connection_));
  ABSL_RETURN_IF_ERROR(SendHookReports(*client, connection_));
  if (!refresh || !remote_) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const api::SessionBriefs briefs,
                        client->Call<api::SessionBriefs>("messages.poll", api::PollBriefsRequest(),
                                                         {.timeout = absl::Seconds(8)}));
  return CacheBriefs(connection_, briefs);
}

void HookChannel::Send() {
  Backoff backoff(absl::Milliseconds(200), absl::Seconds(10));
  for (bool failed = false, running = true; running;) {
    work_.Clear();
    urgent_.Clear();
    std::unique_lock lock(mutex_);
    const uint64_t ticket = asked_;
    const bool refresh = ticket > served_ || failed;
    round_began_ = absl::Now();
    lock.unlock();

    const absl::Status status = SendOnce(refresh);
    daemon_.Report("hooks (" + connection_ + ")", status);
    failed = !status.ok();
    lock.lock();
    served_ = ticket;
    const bool late = failed || (remote_ && absl::Now() - round_began_ > Patience(remote_));
    // A round that did not refresh may have sent nothing, so its speed proves nothing.
    if (refresh || late) slow_ = late;
    round_began_ = absl::InfiniteFuture();
    lock.unlock();
    round_ended_.notify_all();

    if (!failed) backoff.Reset();
    running = failed ? daemon_.Sleep(backoff.Next())
                     : daemon_.Sleep(kIdleRound, nullptr, work_.fd()) &&
                           daemon_.Sleep(kGathering, nullptr, urgent_.fd());
  }
}

// It only notices changes. Send() alone writes the cache, so an older answer never replaces a
// newer.
void HookChannel::Listen() {
  Backoff backoff(absl::Milliseconds(200), absl::Seconds(10));
  api::PollBriefsRequest request;
  request.mutable_patience()->set_seconds(50);
  for (absl::Duration pause; daemon_.Sleep(pause);) {
    const absl::StatusOr<std::shared_ptr<Client>> client = daemon_.client(connection_);
    const absl::StatusOr<api::SessionBriefs> briefs =
        client.ok() ? (*client)->Call<api::SessionBriefs>("messages.poll", request)
                    : client.status();
    if (briefs.ok()) backoff.Reset();
    pause = briefs.ok() ? absl::Milliseconds(5) : backoff.Next();
    if (!briefs.ok() || briefs->digest() == request.known_digest()) continue;
    request.set_known_digest(briefs->digest());
    const std::lock_guard lock(mutex_);
    ++asked_;
    Synchronise(HookHost::Urgency::kNow);
  }
}

}  // namespace yoke
