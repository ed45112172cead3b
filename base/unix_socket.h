// Stream sockets between processes of one account.

#ifndef YOKE_BASE_UNIX_SOCKET_H_
#define YOKE_BASE_UNIX_SOCKET_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/file.h"

namespace yoke {

// Replaces whatever is at `path`, so the caller must hold a lock that makes it the only listener.
absl::StatusOr<Fd> ListenUnix(const std::string& path);

struct Peer {
  Fd socket;
  int pid = 0;
};

// A waiting connection, or nothing if there is none or it comes from another account. Reads and
// writes on it fail after `timeout`.
std::optional<Peer> AcceptUnix(const Fd& listener, absl::Duration timeout);

// Connects, sends `request`, and returns all that the other side writes before it closes. With no
// listener the result is absl::IsUnavailable.
absl::StatusOr<std::string> ExchangeUnix(const std::string& path, std::string_view request,
                                         absl::Duration timeout);

}  // namespace yoke

#endif  // YOKE_BASE_UNIX_SOCKET_H_
