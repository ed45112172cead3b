#include "yoke/daemon/heartbeat/this_machine.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "base/refusal.h"
#include "base/version.h"
#include "relay/heartbeat/capacity.h"
#include "yoke/config/routing/routing.h"
#include "yoke/daemon/control.h"
#include "yoke/daemon/heartbeat/sender.h"
#include "yoke/daemon/heartbeat/settings.h"
#include "yoke/daemon/heartbeat/verbs.h"

namespace yoke {
namespace {

// Nothing if no relay runs.
std::optional<absl::StatusOr<std::string>> Ask(std::string_view verb, std::string_view payload) {
  absl::StatusOr<std::string> answer = AskRelay(kHeartbeatService, verb, payload, absl::Minutes(5));
  if (RefusalCode(answer.status()) == "relay_not_running") return std::nullopt;
  return answer;
}

}  // namespace

fleet::Heartbeat LocalHeartbeat(const Config& config) {
  fleet::Heartbeat heartbeat;
  heartbeat.set_machine_id(config.machine_id);
  heartbeat.set_name(config.machine_name);
  heartbeat.set_version(kVersion);
  for (const RegisteredCheckout& checkout : config.checkouts) {
    if (checkout.connection == config.active && IsDirectory(checkout.checkout) &&
        std::ranges::count(heartbeat.project_ids(), checkout.project_id) == 0) {
      heartbeat.add_project_ids(checkout.project_id);
    }
  }
  *heartbeat.mutable_capacity() = CapacityOf(MeasureSystem(), ConfiguredLanes(config));
  for (fleet::SurfaceReading& surface : ReadingsOf(config).Cached()) {
    *surface.mutable_defaults() = SurfaceDefaultsOf(config.document, surface.surface());
    heartbeat.mutable_surfaces()->Add(std::move(surface));
  }
  return heartbeat;
}

absl::Status RefreshThisMachine(const Config& config, Freshness freshness,
                                std::string_view surface) {
  const bool now = freshness == Freshness::kNow;
  if (const auto answer = Ask(now ? kProbeVerb : kRefreshVerb, surface)) return answer->status();
  // Nothing else keeps the meters fresh.
  return ReadingsOf(config).Refresh(std::max(freshness, Freshness::kIdle), surface);
}

absl::Status EnsureHeartbeat(const Config& config, Client& client) {
  const auto answer = Ask(kEnsureVerb, "");
  if (!answer) {
    ABSL_RETURN_IF_ERROR(ReadingsOf(config).Refresh(Freshness::kIdle));
  } else if (!answer->ok() || **answer == config.active) {
    return answer->status();
  }
  fleet::Heartbeat heartbeat = LocalHeartbeat(config);
  heartbeat.set_offline(true);
  ABSL_RETURN_IF_ERROR(SendHeartbeat(client, heartbeat));
  // A relay that started meanwhile has just been called offline.
  if (!answer) Ask(kSendVerb, "");
  return absl::OkStatus();
}

absl::StatusOr<InstalledAgent> FindInstalledAgent(const Config& config, const Manifest& agent) {
  return ReadingsOf(config).FindAgent(agent);
}

}  // namespace yoke
