#ifndef YOKE_CLIENT_JOIN_H_
#define YOKE_CLIENT_JOIN_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace yoke {

struct JoinedServer {
  std::string connection;
  std::string url;
  std::string account;
};

// Redeems an invitation for this computer, which it sets up if need be, and saves the connection
// and its token. An empty `name` takes the connection that has that address, else the server's
// host.
absl::StatusOr<JoinedServer> JoinServer(std::string_view invitation, std::string_view name,
                                        bool activate);

}  // namespace yoke

#endif  // YOKE_CLIENT_JOIN_H_
