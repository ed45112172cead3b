// A universe behind yoke-server.

#ifndef YOKE_CLIENT_HTTPS_H_
#define YOKE_CLIENT_HTTPS_H_

#include <memory>
#include <string>

#include "yoke/client/client.h"

namespace yoke {

// Keeps a connection open for each call that runs at once. A call that fails in transit is sent
// again a few times under the same request_id, so it takes effect once.
absl::StatusOr<std::unique_ptr<Client>> NewHttpsClient(const Connection& connection,
                                                       std::string token);

}  // namespace yoke

#endif  // YOKE_CLIENT_HTTPS_H_
