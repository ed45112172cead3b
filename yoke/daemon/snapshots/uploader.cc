#include "yoke/daemon/snapshots/uploader.h"

#include <deque>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/refusal.h"
#include "relay/capture/login.h"
#include "yoke/client/snapshots/queue.h"
#include "yoke/client/snapshots/remote_objects.h"
#include "yoke/config/home.h"

namespace yoke {
namespace {

constexpr std::string_view kReporter = "snapshot upload";
constexpr size_t kMaxHeld = 8;

absl::Status Queue(const Upload& upload) {
  if (upload.objects == nullptr) return absl::OkStatus();
  return QueueSnapshot(upload.snapshot, *upload.objects, *upload.base_objects);
}

}  // namespace

void Uploader::Add(Upload upload) {
  const std::lock_guard lock(mutex_);
  uploads_.push_back(std::move(upload));
  added_.Set();
}

std::optional<Upload> Uploader::Next() {
  const std::lock_guard lock(mutex_);
  if (uploads_.empty()) {
    added_.Clear();
    return std::nullopt;
  }
  Upload upload = std::move(uploads_.front());
  uploads_.pop_front();
  return upload;
}

absl::Status Uploader::Drain(const std::string& connection) {
  ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<Client> client, daemon_.client(connection));
  return DrainSnapshotQueue(*client, connection);
}

absl::Status Uploader::Send(const Upload& upload) {
  ABSL_RETURN_IF_ERROR(Drain(upload.snapshot.connection()));
  ABSL_ASSIGN_OR_RETURN(const auto client, daemon_.client(upload.snapshot.connection()));
  const api::RecordSnapshotRequest& request = upload.snapshot.request();
  if (upload.objects != nullptr) {
    return StoreSnapshot(*client, request, *upload.objects, *upload.base_objects).status();
  }
  SnapshotUpload sink(*client);
  const absl::Status sent =
      CopyTree(ObjectId::FromHex(request.snapshot().base_tree()), *upload.base_objects, sink);
  return IsMissingObject(sent) ? absl::OkStatus() : sent;
}

void Uploader::Run() {
  bool unreachable = false;
  std::deque<Upload> held;  // Neither the store nor the disk had room for them.
  const auto settle = [&](const absl::Status& status) {
    unreachable = absl::IsUnavailable(status);
    daemon_.Report(kReporter, status);
    if (status.ok()) backoff_.Reset();
    retry_at_ = status.ok() ? absl::InfinitePast() : absl::Now() + backoff_.Next();
  };
  while (!daemon_.stopping().IsSet()) {
    const bool due = absl::Now() >= retry_at_;
    if (due && !held.empty()) {
      const std::lock_guard lock(mutex_);
      for (; !held.empty(); held.pop_back()) uploads_.push_front(std::move(held.back()));
    }
    if (std::optional<Upload> upload = Next()) {
      if (due) settle(Send(*upload));
      if (retry_at_ == absl::InfinitePast()) continue;
      const absl::Status queued = Queue(*upload);
      if (!queued.ok()) daemon_.Report(kReporter, queued);
      if (RefusalCode(queued) == "disk_full") {
        upload->work = nullptr;
        held.push_back(*std::move(upload));
        if (held.size() > kMaxHeld) held.pop_front();
      }
      continue;
    }
    if (due && CountQueuedSnapshots() > 0) {
      const auto login = ReadCaptureLogin(MachineHome());
      if (login.ok() && login->has_value()) settle(Drain((*login)->connection));
    } else if (due && unreachable) {
      settle(absl::OkStatus());  // Nothing waits for the store any more.
    }
    const bool retrying = retry_at_ != absl::InfinitePast() && (!due || retry_at_ > absl::Now());
    daemon_.Sleep(retrying ? retry_at_ - absl::Now() : absl::Minutes(1), nullptr, added_.fd());
  }
  for (Upload& upload : held) Add(std::move(upload));
}

void Uploader::Finish() {
  while (const std::optional<Upload> upload = Next()) daemon_.Report(kReporter, Queue(*upload));
}

}  // namespace yoke
