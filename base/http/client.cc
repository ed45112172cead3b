#include "base/http/client.h"

#include <algorithm>
#include <csignal>
#include <limits>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/http/certificate.h"
#include "base/http/httplib.h"
#include "base/refusal.h"

namespace yoke {
namespace {

constexpr size_t kMaxReplyBytes = size_t{1} << 30;

class Connection : public HttpsConnection {
 public:
  Connection(const HttpsOrigin& origin, std::string fingerprint)
      : url_(origin.ToUrl()),
        fingerprint_(std::move(fingerprint)),
        client_(origin.host, origin.port) {
    std::signal(SIGPIPE, SIG_IGN);
    client_.set_keep_alive(true);
    client_.set_payload_max_length(std::numeric_limits<size_t>::max());
    if (fingerprint_.empty()) return;
    // The pin replaces the authorities, which then need not be loaded.
    client_.enable_server_certificate_verification(false);
    client_.set_session_verifier([this](httplib::tls::session_t session) {
      X509* certificate = SSL_get_peer_certificate(static_cast<SSL*>(session));
      const bool pinned = certificate != nullptr && KeyFingerprint(certificate) == fingerprint_;
      X509_free(certificate);
      return pinned ? httplib::SSLVerifierResponse::CertificateAccepted
                    : httplib::SSLVerifierResponse::CertificateRejected;
    });
  }

  absl::StatusOr<HttpReply> Post(const HttpPost& post) override {
    client_.set_connection_timeout(
        absl::ToChronoMilliseconds(std::min(post.timeout, absl::Seconds(5))));
    client_.set_read_timeout(absl::ToChronoMilliseconds(post.timeout));
    client_.set_write_timeout(absl::ToChronoMilliseconds(post.timeout));

    httplib::Request request;
    request.method = "POST";
    request.path = post.path;
    request.set_header("Content-Type", post.content_type);
    for (const auto& [name, value] : post.headers) request.set_header(name, value);
    request.body = post.body;
    if (post.body_fd >= 0) {
      request.content_length_ = lseek(post.body_fd, 0, SEEK_END);
      request.content_provider_ = [&](size_t offset, size_t length, httplib::DataSink& sink) {
        const auto bytes =
            ReadAt(post.body_fd, "the body", offset, std::min<size_t>(length, 1 << 20));
        return bytes.ok() && !bytes->empty() && sink.write(bytes->data(), bytes->size());
      };
    }

    HttpReply reply;
    absl::Status written;
    request.response_handler = [&](const httplib::Response& response) {
      reply.status = response.status;
      reply.content_type = response.get_header_value("Content-Type");
      return true;
    };
    request.content_receiver = [&](const char* bytes, size_t size, size_t, size_t) {
      if (post.response_fd >= 0 && reply.status == 200) {
        written = WriteAll(post.response_fd, "the download", {bytes, size});
      } else {
        reply.body.append(bytes, size);
      }
      return written.ok() && reply.body.size() <= kMaxReplyBytes;
    };

    const httplib::Error error = client_.send(request).error();
    if (error == httplib::Error::Success) return reply;
    if (!written.ok()) return written;
    if (error == httplib::Error::SSLServerVerification ||
        error == httplib::Error::SSLServerHostnameVerification) {
      return Refusal(
          "server_untrusted",
          absl::StrCat(url_, fingerprint_.empty()
                                 ? " has no certificate that this computer trusts for that name."
                                 : " does not hold the key that the invitation named."),
          "Check the address. If the server's key was replaced, join again with a new invitation.");
    }
    return Refusal("server_unreachable",
                   absl::StrCat("Cannot reach ", url_, ": ", httplib::to_string(error), "."),
                   "Check that yoke-server runs there and that the network is up, then try again.",
                   absl::StatusCode::kUnavailable);
  }

  void Abort() override { client_.stop(); }

 private:
  std::string url_;
  std::string fingerprint_;
  httplib::SSLClient client_;
};

}  // namespace

std::unique_ptr<HttpsConnection> HttpsConnection::Create(const HttpsOrigin& origin,
                                                         std::string fingerprint) {
  return std::make_unique<Connection>(origin, std::move(fingerprint));
}

}  // namespace yoke
