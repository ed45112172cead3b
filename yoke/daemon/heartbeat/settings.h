// The keys of config.json that probes read: meter_commands, agent_environment, and the settings
// max_worker_lanes and probe_timeout_seconds. Linking this registers them.

#ifndef YOKE_DAEMON_HEARTBEAT_SETTINGS_H_
#define YOKE_DAEMON_HEARTBEAT_SETTINGS_H_

#include <optional>

#include "relay/heartbeat/readings.h"
#include "yoke/config/config.h"

namespace yoke {

// With this process's environment.
Readings ReadingsOf(const Config& config, int cancel_fd = -1);

std::optional<int> ConfiguredLanes(const Config& config);

}  // namespace yoke

#endif  // YOKE_DAEMON_HEARTBEAT_SETTINGS_H_
