#include "base/unix_socket.h"

#include <cerrno>
#include <csignal>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/socket_address.h"

namespace yoke {
namespace {

bool At(int (*operation)(int, const sockaddr*, socklen_t), const Fd& socket,
        const std::string& path) {
  std::signal(SIGPIPE, SIG_IGN);  // A peer that hangs up must give us an error, not end us.
  return WithSocketAddress(operation, socket.get(), std::string(Dirname(path)).c_str(),
                           std::string(Basename(path)).c_str()) == 0;
}

void SetTimeout(const Fd& socket, absl::Duration timeout) {
  const timeval limit = absl::ToTimeval(timeout);
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket.get(), SOL_SOCKET, option, &limit, sizeof limit);
  }
}

}  // namespace

absl::StatusOr<Fd> ListenUnix(const std::string& path) {
  Fd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  unlink(path.c_str());
  if (!At(bind, listener, path) || listen(listener.get(), SOMAXCONN) != 0) {
    return SystemError(errno, "listen on", path);
  }
  return listener;
}

std::optional<Peer> AcceptUnix(const Fd& listener, absl::Duration timeout) {
  Fd socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (!socket.valid() || getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != geteuid()) {
    return std::nullopt;
  }
  SetTimeout(socket, timeout);
  return Peer{std::move(socket), peer.pid};
}

absl::StatusOr<std::string> ExchangeUnix(const std::string& path, std::string_view request,
                                         absl::Duration timeout) {
  const Fd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  SetTimeout(connection, timeout);
  if (!At(connect, connection, path)) {
    return absl::UnavailableError(absl::StrCat("Nothing listens on ", path, "."));
  }
  ABSL_RETURN_IF_ERROR(WriteAll(connection.get(), path, request));
  shutdown(connection.get(), SHUT_WR);
  absl::StatusOr<std::string> reply = ReadAll(connection.get(), path);
  if (absl::IsUnavailable(reply.status())) {  // The request may have been carried out.
    return absl::DeadlineExceededError(absl::StrCat("No answer came from ", path, "."));
  }
  return reply;
}

}  // namespace yoke
