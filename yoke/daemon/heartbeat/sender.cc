#include "yoke/daemon/heartbeat/sender.h"

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "relay/fleet/adapter.h"
#include "yoke/api/machines/machines.pb.h"

namespace yoke {

absl::Status SendHeartbeat(Client& client, const fleet::Heartbeat& heartbeat,
                           absl::Duration timeout) {
  for (const bool with_models : {false, true}) {
    api::HeartbeatRequest request;
    fleet::Heartbeat& sent = *request.mutable_heartbeat() = heartbeat;
    for (fleet::SurfaceReading& surface : *sent.mutable_surfaces()) {
      surface.mutable_listing()->set_digest(ModelsDigest(surface.listing()));
      if (!with_models) surface.mutable_listing()->clear_models();
    }
    *sent.mutable_sent_at() = ToTimestamp(absl::Now());
    ABSL_ASSIGN_OR_RETURN(
        const auto reply,
        client.Call<api::HeartbeatReply>("machines.heartbeat", request, {.timeout = timeout}));
    if (!reply.need_models()) break;
  }
  return absl::OkStatus();
}

}  // namespace yoke
