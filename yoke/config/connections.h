// The "connections" and "active_env" keys of config.json.

#ifndef YOKE_CONFIG_CONNECTIONS_H_
#define YOKE_CONFIG_CONNECTIONS_H_

#include <string_view>

#include "absl/status/status.h"
#include "yoke/config/config.h"

namespace yoke {

// Fills `connections` and `active` from a validated document.
absl::Status ReadConnections(Config& config);

// Refuses a name that cannot be a new connection's, as `connection_name_invalid`.
absl::Status CheckConnectionName(std::string_view name);

// Stores the secret (a DSN or a token) in secrets/ at mode 600 and the connection in config.json,
// replacing any of the same name. `credential_path` is chosen here.
absl::Status SaveConnection(const Connection& connection, std::string_view secret, bool activate);

// Also deletes its secret, if Yoke stored it.
absl::Status RemoveConnection(std::string_view name);

absl::Status UseConnection(std::string_view name);

// The DSN or token.
absl::StatusOr<std::string> ReadCredential(const Connection& connection);

// The DSN that a user put in a file, or with "-" on standard input.
absl::StatusOr<std::string> ReadDsnFile(const std::string& path);

// Refuses with `connection_unknown`.
absl::StatusOr<const Connection*> FindConnection(const Config& config, std::string_view name);

}  // namespace yoke

#endif  // YOKE_CONFIG_CONNECTIONS_H_
