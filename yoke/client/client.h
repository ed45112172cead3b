// Calls functions on a universe, the same way over every kind of connection.

#ifndef YOKE_CLIENT_CLIENT_H_
#define YOKE_CLIENT_CLIENT_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "google/protobuf/message.h"
#include "yoke/config/config.h"

namespace yoke {

struct CallOptions {
  std::string session_id;  // The agent session on whose behalf the call is made.
  // Repeating a request with the same id returns the first answer. Over HTTPS one is made up if it
  // is empty, so that a lost reply can be asked for again.
  std::string request_id;
  // Bounds the wait for a server, with its retries. A long poll needs more than its own patience.
  absl::Duration timeout = absl::Seconds(90);
};

// Thread-safe. When the universe cannot be reached the result is absl::IsUnavailable, and a writing
// call may or may not have happened.
class Client {
 public:
  virtual ~Client() = default;

  virtual absl::Status Send(std::string_view function, const google::protobuf::Message& request,
                            google::protobuf::Message& response, const CallOptions& options) = 0;

  template <typename Response>
  absl::StatusOr<Response> Call(std::string_view function, const google::protobuf::Message& request,
                                const CallOptions& options = {}) {
    Response response;
    ABSL_RETURN_IF_ERROR(Send(function, request, response, options));
    return response;
  }

  // Ends every long poll, now and later. Other calls still work.
  virtual void Interrupt() = 0;

  // See yoke/backup/backup.h. Over HTTPS an export holds the caller's account only.
  virtual absl::Status Export(const std::string&) { return absl::UnimplementedError("No export."); }
  virtual absl::Status Import(const std::string&, bool /*replace*/) {
    return absl::UnimplementedError("No import.");
  }

  // Runs the universe's upkeep if it is due and no server does it.
  virtual absl::Status RunSweeps() { return absl::OkStatus(); }
};

// For the connection called `name`, or the active one. It reaches nothing until the first call.
// Refuses with `not_onboarded` on a computer that was never set up.
absl::StatusOr<std::unique_ptr<Client>> Connect(const Config& config, std::string_view name = "");

}  // namespace yoke

#endif  // YOKE_CLIENT_CLIENT_H_
