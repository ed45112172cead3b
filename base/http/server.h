// An HTTP or HTTPS server with a thread for each connection, so that a handler may wait.

#ifndef YOKE_BASE_HTTP_SERVER_H_
#define YOKE_BASE_HTTP_SERVER_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/file.h"

namespace yoke {

// Valid only during the handler. The body is not read until asked for, so a handler can refuse
// first.
class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  virtual const std::string& method() const = 0;
  virtual const std::string& path() const = 0;
  virtual const std::string& remote_address() const = 0;
  virtual std::string Header(const std::string& name) const = 0;     // Empty if absent.
  virtual std::string Parameter(const std::string& name) const = 0;  // Of the query.

  // A POST's body. More than `max_bytes` is `request_too_large`. Call one of them, once.
  virtual absl::Status StreamBody(
      uint64_t max_bytes, absl::FunctionRef<absl::Status(std::string_view)> receive) const = 0;
  absl::StatusOr<std::string> ReadBody(uint64_t max_bytes) const;

  virtual bool ClientHasLeft() const = 0;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  std::shared_ptr<Fd> file;  // If set, its whole content is the body.
};

class HttpServer {
 public:
  struct Options {
    std::string host = "127.0.0.1";
    int port = 0;                  // 0: any free one.
    std::string certificate_path;  // Empty: plain HTTP.
    std::string key_path;
    int max_connections = 256;  // Any more are closed at once.
  };
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // Returns once it listens. Refuses with `port_unavailable` or `certificate_invalid`.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Options& options, Handler handler);

  // Stops accepting, and waits for the requests that are under way.
  virtual ~HttpServer() = default;

  virtual int port() const = 0;
  virtual int connections() const = 0;
};

}  // namespace yoke

#endif  // YOKE_BASE_HTTP_SERVER_H_
