#ifndef YOKE_DAEMON_HEARTBEAT_SENDER_H_
#define YOKE_DAEMON_HEARTBEAT_SENDER_H_

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "relay/fleet/fleet.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// Sends a digest in place of each model list, and the lists only if the store asks for them.
absl::Status SendHeartbeat(Client& client, const fleet::Heartbeat& heartbeat,
                           absl::Duration timeout = absl::Seconds(15));

}  // namespace yoke

#endif  // YOKE_DAEMON_HEARTBEAT_SENDER_H_
