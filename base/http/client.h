// One keep-alive HTTPS connection. The server is always verified.

#ifndef YOKE_BASE_HTTP_CLIENT_H_
#define YOKE_BASE_HTTP_CLIENT_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/http/origin.h"

namespace yoke {

struct HttpPost {
  std::string path;
  std::string content_type;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string_view body;
  int body_fd = -1;      // If not negative, this file is the body.
  int response_fd = -1;  // If not negative, the body of a reply with status 200 is written here.
  absl::Duration timeout = absl::Seconds(30);  // The longest silence.
};

struct HttpReply {
  int status = 0;
  std::string content_type;
  std::string body;
};

class HttpsConnection {
 public:
  // With a `fingerprint` (see certificate.h) the server must hold that key. Without, its
  // certificate must be valid for the host under the system's authorities, or those in
  // $SSL_CERT_FILE.
  static std::unique_ptr<HttpsConnection> Create(const HttpsOrigin& origin,
                                                 std::string fingerprint);

  virtual ~HttpsConnection() = default;

  // Connects if need be. Fails with `server_untrusted`, having sent nothing, or with
  // `server_unreachable`, which is IsUnavailable. One thread at a time.
  virtual absl::StatusOr<HttpReply> Post(const HttpPost& post) = 0;

  // Makes a Post() that is under way fail. From any thread.
  virtual void Abort() = 0;
};

}  // namespace yoke

#endif  // YOKE_BASE_HTTP_CLIENT_H_
