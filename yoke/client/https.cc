#include "yoke/client/https.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/backoff.h"
#include "base/http/client.h"
#include "base/id.h"
#include "base/refusal.h"
#include "yoke/api/envelope.pb.h"
#include "yoke/api/refusal.h"
#include "yoke/api/wire.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

constexpr int kMaxAttempts = 5;
constexpr absl::Duration kLongestTransferSilence = absl::Hours(2);  // While the server copies.

class HttpsClient : public Client {
 public:
  HttpsClient(HttpsOrigin origin, std::string fingerprint, std::string token)
      : origin_(std::move(origin)),
        fingerprint_(std::move(fingerprint)),
        token_(std::move(token)) {}

  absl::Status Send(std::string_view function, const google::protobuf::Message& request,
                    google::protobuf::Message& response, const CallOptions& options) override {
    const absl::StatusOr<const Function*> known = FindFunction(function);
    const bool bulk = known.ok() && (*known)->rules.Has(FunctionRules::kBulk);
    api::Envelope envelope;
    envelope.set_function(function);
    envelope.set_request_id(options.request_id.empty() ? RandomHex(16) : options.request_id);
    envelope.set_session_id(options.session_id);
    envelope.set_payload(request.SerializeAsString());

    const absl::Time deadline = absl::Now() + options.timeout;
    Backoff backoff(absl::Milliseconds(40));
    for (int attempt = 1;; ++attempt) {
      const bool interrupted = interrupted_;
      envelope.set_no_wait(interrupted);
      const std::string body = envelope.SerializeAsString();
      const absl::Duration left = std::max(deadline - absl::Now(), absl::Milliseconds(1));
      absl::StatusOr<std::string> reply =
          Post({.path = bulk ? kBulkPath : kCallPath,
                .body = body,
                .timeout = interrupted ? std::min(left, absl::Seconds(5)) : left},
               /*may_be_waiting=*/!interrupted);
      if (reply.ok()) return response.ParseFromString(*reply) ? absl::OkStatus() : NotYoke(200);
      if (!absl::IsUnavailable(reply.status()) || interrupted) return reply.status();
      if (interrupted_) continue;  // Asks once more, for an answer without the wait.
      const absl::Duration pause = backoff.Next();
      if (attempt == kMaxAttempts || absl::Now() + pause > deadline) return reply.status();
      absl::SleepFor(pause);
    }
  }

  absl::Status Export(const std::string& path) override {
    const std::string partial = absl::StrCat(path, ".", RandomHex(4), ".partial");
    ABSL_ASSIGN_OR_RETURN(const Fd file, OpenFile(partial, O_WRONLY | O_CREAT | O_EXCL));
    absl::Status status =
        Post({.path = kExportPath, .response_fd = file.get(), .timeout = kLongestTransferSilence},
             false)
            .status();
    if (status.ok() && (fsync(file.get()) != 0 || rename(partial.c_str(), path.c_str()) != 0)) {
      status = SystemError(errno, "write", path);
    }
    unlink(partial.c_str());
    return status;
  }

  absl::Status Import(const std::string& path, bool replace) override {
    ABSL_ASSIGN_OR_RETURN(const Fd file, OpenFile(path, O_RDONLY));
    return Post({.path = absl::StrCat(kImportPath, replace ? "?replace=1" : ""),
                 .body_fd = file.get(),
                 .timeout = kLongestTransferSilence},
                false)
        .status();
  }

  void Interrupt() override {
    std::unique_lock lock(mutex_);
    interrupted_ = true;
    // A call that has not reached its socket yet misses an abort, so repeat until all have ended.
    while (!waiting_.empty()) {
      for (HttpsConnection* connection : waiting_) connection->Abort();
      lock.unlock();
      absl::SleepFor(absl::Milliseconds(2));
      lock.lock();
    }
  }

 private:
  absl::Status NotYoke(int status) const {
    return Refusal("server_unreachable",
                   absl::StrCat(origin_.ToUrl(), " answered with status ", status,
                                ", and not as yoke-server does."),
                   "Check the address, and that yoke-server runs behind it.",
                   absl::StatusCode::kUnavailable);
  }

  absl::StatusOr<std::string> Post(HttpPost post, bool may_be_waiting) {
    post.content_type = kBinaryType;
    post.headers = {{kProtocolHeader, absl::StrCat(kProtocolVersion)}};
    if (!token_.empty()) post.headers.emplace_back("Authorization", "Bearer " + token_);
    std::unique_ptr<HttpsConnection> connection;
    {
      const std::lock_guard lock(mutex_);
      if (may_be_waiting && interrupted_) return absl::UnavailableError("Interrupted.");
      if (idle_.empty()) idle_.push_back(HttpsConnection::Create(origin_, fingerprint_));
      connection = std::move(idle_.back());
      idle_.pop_back();
      if (may_be_waiting) waiting_.insert(connection.get());
    }
    absl::StatusOr<HttpReply> reply = connection->Post(post);
    {
      const std::lock_guard lock(mutex_);
      waiting_.erase(connection.get());
      if (reply.ok()) idle_.push_back(std::move(connection));
    }
    ABSL_RETURN_IF_ERROR(reply.status());
    if (reply->content_type == kRefusalType) return ParseRefusal(reply->body);
    if (reply->status != 200 || reply->content_type != kBinaryType) return NotYoke(reply->status);
    return std::move(reply->body);
  }

  const HttpsOrigin origin_;
  const std::string fingerprint_, token_;
  std::atomic<bool> interrupted_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<HttpsConnection>> idle_;
  std::set<HttpsConnection*> waiting_;  // In a call that may be a long poll.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Client>> NewHttpsClient(const Connection& connection,
                                                       std::string token) {
  ABSL_ASSIGN_OR_RETURN(HttpsOrigin origin, ParseHttpsOrigin(connection.api_url));
  return std::make_unique<HttpsClient>(std::move(origin), connection.fingerprint, std::move(token));
}

}  // namespace yoke
