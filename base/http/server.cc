#include "base/http/server.h"

#include <sys/resource.h>

#include <atomic>
#include <limits>
#include <thread>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/http/httplib.h"
#include "base/poll.h"
#include "base/refusal.h"
#include "base/thread_pool.h"

namespace yoke {
namespace {

class Request : public HttpRequest {
 public:
  Request(const httplib::Request& request, const httplib::ContentReader* reader)
      : request_(request), reader_(reader) {}

  const std::string& method() const override { return request_.method; }
  const std::string& path() const override { return request_.path; }
  const std::string& remote_address() const override { return request_.remote_addr; }
  std::string Header(const std::string& name) const override {
    return request_.get_header_value(name);
  }
  std::string Parameter(const std::string& name) const override {
    return request_.get_param_value(name);
  }

  absl::Status StreamBody(
      uint64_t max_bytes,
      absl::FunctionRef<absl::Status(std::string_view)> receive) const override {
    const auto too_large = [&] {
      return Refusal("request_too_large",
                     absl::StrCat("The request is larger than ", max_bytes, " bytes."),
                     "Send less at a time.", absl::StatusCode::kOutOfRange);
    };
    if (reader_ == nullptr) return absl::OkStatus();
    if (request_.get_header_value_u64("Content-Length") > max_bytes) return too_large();
    absl::Status status;
    uint64_t received = 0;
    if (!request_.is_multipart_form_data() && (*reader_)([&](const char* bytes, size_t size) {
          received += size;
          status = received > max_bytes ? too_large() : receive({bytes, size});
          return status.ok();
        })) {
      return status;
    }
    status.Update(Refusal("request_unreadable", "The request's body could not be read.",
                          "Send it whole, and not as a form.", absl::StatusCode::kInvalidArgument));
    return status;
  }

  bool ClientHasLeft() const override {
    if (request_.ssl == nullptr) return request_.is_connection_closed();
    // httplib would take TLS's goodbye for data still to be read.
    pollfd socket[] = {{SSL_get_fd(static_cast<const SSL*>(request_.ssl)), POLLRDHUP, 0}};
    return Poll(socket, absl::InfinitePast());
  }

 private:
  const httplib::Request& request_;
  const httplib::ContentReader* reader_;
};

void Send(HttpResponse answer, httplib::Response& response) {
  response.status = answer.status;
  for (const auto& [name, value] : answer.headers) response.set_header(name, value);
  if (answer.file == nullptr) {
    response.set_content(std::move(answer.body), answer.content_type);
    return;
  }
  response.set_content_provider(
      lseek(answer.file->get(), 0, SEEK_END), answer.content_type,
      [file = answer.file](size_t offset, size_t length, httplib::DataSink& sink) {
        const auto bytes =
            ReadAt(file->get(), "the body", offset, std::min<size_t>(length, 1 << 20));
        return bytes.ok() && !bytes->empty() && sink.write(bytes->data(), bytes->size());
      });
}

class Connections : public httplib::TaskQueue {
 public:
  Connections(int limit, std::atomic<int>& open) : limit_(limit), open_(open) {}

  bool enqueue(std::function<void()> serve) override {
    if (open_ >= limit_) return false;
    ++open_;
    threads_->Run([this, serve = std::move(serve)] {
      serve();
      --open_;
    });
    return true;
  }

  void shutdown() override { threads_.reset(); }

 private:
  int limit_;
  std::atomic<int>& open_;
  std::optional<ThreadPool> threads_{std::in_place, limit_};
};

class Server : public HttpServer {
 public:
  explicit Server(Handler handler) : handler_(std::move(handler)) {}

  ~Server() override {
    if (!listener_.joinable()) return;
    server_->stop();
    listener_.join();
  }

  int port() const override { return port_; }
  int connections() const override { return connections_; }

  absl::Status Listen(const Options& options) {
    if (options.certificate_path.empty()) {
      server_ = std::make_unique<httplib::Server>();
    } else {
      server_ = std::make_unique<httplib::SSLServer>(options.certificate_path.c_str(),
                                                     options.key_path.c_str());
    }
    if (!server_->is_valid()) {
      return Refusal("certificate_invalid",
                     absl::StrCat(options.certificate_path, " and ", options.key_path,
                                  " are not a certificate and its key."),
                     "Both must be readable PEM files, and the key must have no password.");
    }
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    // Some descriptors must be left for the store.
    const int limit = std::min<rlim_t>(options.max_connections, files.rlim_cur * 3 / 4);

    server_->new_task_queue = [this, limit] { return new Connections(limit, connections_); };
    // httplib's default, SO_REUSEPORT, would let a second server share the port unnoticed.
    server_->set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    server_->set_keep_alive_max_count(std::numeric_limits<size_t>::max());
    server_->set_keep_alive_timeout(75);
    server_->set_read_timeout(30);
    server_->set_write_timeout(30);
    server_->set_payload_max_length(std::numeric_limits<size_t>::max());
    // Routed before httplib would read a body into memory; a POST's handler reads its own.
    server_->set_pre_routing_handler(
        [this](const httplib::Request& request, httplib::Response& response) {
          if (request.method == "POST") return httplib::Server::HandlerResponse::Unhandled;
          Send(handler_(Request(request, nullptr)), response);
          return httplib::Server::HandlerResponse::Handled;
        });
    server_->Post(R"([\s\S]*)", [this](const httplib::Request& request, httplib::Response& response,
                                       const httplib::ContentReader& reader) {
      Send(handler_(Request(request, &reader)), response);
    });

    port_ = options.port == 0 ? server_->bind_to_any_port(options.host)
            : server_->bind_to_port(options.host, options.port) ? options.port
                                                                : -1;
    if (port_ < 0) {
      return Refusal("port_unavailable",
                     absl::StrCat("Cannot listen on ", options.host, " port ", options.port, "."),
                     "Stop the program that has the port, or choose another with --port.");
    }
    listener_ = std::thread([this] { server_->listen_after_bind(); });
    server_->wait_until_ready();
    return absl::OkStatus();
  }

 private:
  Handler handler_;
  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  std::atomic<int> connections_ = 0;
  std::thread listener_;
};

}  // namespace

absl::StatusOr<std::string> HttpRequest::ReadBody(uint64_t max_bytes) const {
  std::string body;
  ABSL_RETURN_IF_ERROR(StreamBody(max_bytes, [&](std::string_view bytes) {
    body += bytes;
    return absl::OkStatus();
  }));
  return body;
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const Options& options,
                                                              Handler handler) {
  auto server = std::make_unique<Server>(std::move(handler));
  ABSL_RETURN_IF_ERROR(server->Listen(options));
  return server;
}

}  // namespace yoke
