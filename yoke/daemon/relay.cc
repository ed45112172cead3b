#include "yoke/daemon/relay.h"

#include <unistd.h>

#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/clock.h"
#include "base/file_watcher.h"
#include "base/refusal.h"
#include "base/terminal.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "base/timestamp.h"
#include "base/version.h"
#include "yoke/api/refusal.h"
#include "yoke/api/setup/setup.pb.h"
#include "yoke/daemon/protocol.h"

namespace yoke {
namespace {

constexpr int kMaxRequestsAtOnce = 256;
constexpr uint64_t kMaxLogBytes = 4 << 20;

// Changes whenever a file that the config is read from does.
std::string ConfigStamp() {
  std::string stamp;
  for (const std::string& path : {ConfigPath(), CheckoutsPath(), MachinePath("secrets")}) {
    const FileInfo info = Stat(path).value_or(FileInfo());
    absl::StrAppend(&stamp, info.inode, " ", info.size, " ", absl::ToUnixNanos(info.modified), " ");
  }
  return stamp;
}

}  // namespace

Relay::Relay(Config config) : config_(std::make_shared<Config>(std::move(config))) {}

absl::Status Relay::Run() {
  const Event& stop = stopping();
  ABSL_ASSIGN_OR_RETURN(const Fd listener, ListenUnix(MachinePath(kRelaySocket)));
  ABSL_ASSIGN_OR_RETURN(FileWatcher home, FileWatcher::Create());
  ABSL_RETURN_IF_ERROR(home.Watch(MachineHome()));
  for (const DaemonService& service : Registered<DaemonService>::All()) {
    services_[service.name] = service.create(*this);
  }
  std::vector<std::jthread> threads;
  threads.reserve(services_.size());
  for (const auto& [name, service] : services_) threads.emplace_back(&Service::Run, service.get());

  ThreadPool requests(kMaxRequestsAtOnce);
  while (true) {
    // The timeout notices a config.json that is a link to somewhere else.
    pollfd polled[] = {{listener.get(), POLLIN, 0}, {home.fd(), POLLIN, 0}, {stop.fd(), POLLIN, 0}};
    const bool idle = !Poll(polled, absl::Now() + absl::Seconds(10));
    if (polled[2].revents != 0) break;
    if (std::optional<Peer> peer = AcceptUnix(listener, absl::Seconds(10))) {
      requests.Run([this, accepted = *std::move(peer)] { Answer(accepted); });
    }
    if (idle || polled[1].revents != 0) {
      home.Drain();
      if (!Exists(MachinePath(kRelaySocket))) stop.Set();
      config();
    }
  }
  unlink(MachinePath(kRelaySocket).c_str());
  {
    const std::lock_guard lock(config_mutex_);
    InterruptClients();
  }
  return absl::OkStatus();
}

void Relay::InterruptClients() {
  for (const auto& [name, client] : clients_) client->Interrupt();
}

std::shared_ptr<const Config> Relay::config() {
  const std::lock_guard lock(config_mutex_);
  if (std::string stamp = ConfigStamp(); stamp != config_stamp_) {
    config_stamp_ = std::move(stamp);
    absl::StatusOr<Config> loaded = LoadConfig();
    Report("config", loaded.status());
    if (loaded.ok() && !loaded->machine_id.empty()) {
      config_ = std::make_shared<Config>(*std::move(loaded));
      InterruptClients();
      clients_.clear();
      std::exchange(config_replaced_, std::make_shared<Event>())->Set();
    }
  }
  return config_;
}

absl::StatusOr<std::shared_ptr<Client>> Relay::client(std::string_view connection) {
  config();
  const std::lock_guard lock(config_mutex_);
  if (connection.empty()) connection = config_->active;
  auto found = clients_.find(connection);
  if (found == clients_.end()) {
    ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Client> connected, Connect(*config_, connection));
    if (stopping().IsSet()) connected->Interrupt();
    found = clients_.emplace(connection, std::move(connected)).first;
  }
  return found->second;
}

bool Relay::Sleep(absl::Duration timeout, const Config* seen, int wake) {
  std::shared_ptr<Event> replaced;
  if (seen != nullptr) {
    const std::lock_guard lock(config_mutex_);
    replaced = config_replaced_;
    if (seen != config_.get()) timeout = absl::ZeroDuration();
  }
  AwaitReadable({stopping().fd(), replaced ? replaced->fd() : -1, wake}, absl::Now() + timeout);
  return !stopping().IsSet();
}

void Relay::Report(std::string_view service, const absl::Status& status) {
  const std::lock_guard lock(problems_mutex_);
  absl::Status& last = problems_[std::string(service)];
  if (stopping().IsSet() || std::exchange(last, status).message() == status.message()) return;
  if (Stat(MachinePath(kRelayLog)).value_or(FileInfo()).size > kMaxLogBytes) {
    std::ignore = truncate(MachinePath(kRelayLog).c_str(), 0);
  }
  Terminal(STDERR_FILENO)
      .Line(absl::StrCat(FormatUtc(absl::Now()), " ", service, ": ",
                         status.ok() ? "recovered" : OneLine(FormatRefusal(status))));
}

absl::StatusOr<std::string> Relay::Send(std::string_view service, std::string_view verb,
                                        std::string_view payload) {
  return Route(service, {verb, payload});
}

absl::StatusOr<std::string> Relay::Route(std::string_view service, const DaemonRequest& request) {
  if (service == "relay") return StatusMessage();
  const auto found = services_.find(service);
  if (found != services_.end()) return found->second->Handle(request);
  return Refusal("relay_outdated", absl::StrCat("The relay has no service \"", service, "\"."),
                 "Restart it: yoke relay stop && yoke relay start");
}

void Relay::Answer(const Peer& peer) {
  absl::StatusOr<std::string> reply = ReadAll(peer.socket.get(), "A request to the relay");
  if (reply.ok()) {
    const std::string bytes = *std::move(reply);
    using Halves = std::pair<std::string_view, std::string_view>;
    const auto [head, payload] = Halves(absl::StrSplit(bytes, absl::MaxSplits('\n', 1)));
    const auto [service, verb] = Halves(absl::StrSplit(head, absl::MaxSplits(' ', 1)));
    reply = Route(service, {verb, payload, peer.pid});
  }
  WriteAll(peer.socket.get(), "the reply",
           reply.ok() ? kReplyOk + *reply : kReplyRefused + SerializeRefusal(reply.status()))
      .IgnoreError();
}

std::string Relay::StatusMessage() {
  api::RelayStatus status;
  status.set_running(true);
  status.set_pid(getpid());
  status.set_version(kVersion);
  *status.mutable_started_at() = ToTimestamp(started_);
  status.set_connection(config()->active);
  const std::lock_guard lock(problems_mutex_);
  for (const auto& [service, problem] : problems_) {
    if (problem.ok()) continue;
    api::RelayProblem& entry = *status.add_problems();
    entry.set_service(service);
    entry.set_code(RefusalCode(problem));
    entry.set_message(problem.message());
    entry.set_recovery_hint(RecoveryHint(problem));
  }
  return status.SerializeAsString();
}

}  // namespace yoke
