// This computer's heartbeat and agents, for commands and for the relay's other services.

#ifndef YOKE_DAEMON_HEARTBEAT_THIS_MACHINE_H_
#define YOKE_DAEMON_HEARTBEAT_THIS_MACHINE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "relay/fleet/fleet.pb.h"
#include "relay/harness/manifest.h"
#include "relay/heartbeat/readings.h"  // IWYU pragma: export
#include "yoke/client/client.h"
#include "yoke/config/config.h"

namespace yoke {

// From the config and the cached readings. It starts no process and writes nothing.
fleet::Heartbeat LocalHeartbeat(const Config& config);

// Probes whatever was never read or has changed, or with Freshness::kNow everything on `surface`
// (empty: all). A running relay does it, because workers get its environment and not the caller's.
absl::Status RefreshThisMachine(const Config& config, Freshness freshness = Freshness::kValid,
                                std::string_view surface = "");

// RefreshThisMachine(), after which the store of the active connection has this computer as it is.
absl::Status EnsureHeartbeat(const Config& config, Client& client);

// What the relay runs a worker with. A key is in the environment only if it is what pays.
absl::StatusOr<InstalledAgent> FindInstalledAgent(const Config& config, const Manifest& agent);

}  // namespace yoke

#endif  // YOKE_DAEMON_HEARTBEAT_THIS_MACHINE_H_
