// This computer's surfaces, as last probed. Every process shares the readings through files.

#ifndef YOKE_RELAY_HEARTBEAT_READINGS_H_
#define YOKE_RELAY_HEARTBEAT_READINGS_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/environment.h"
#include "relay/fleet/fleet.pb.h"
#include "relay/harness/manifest.h"
#include "relay/heartbeat/schedule.h"

namespace yoke {

struct ProbeSettings {
  std::string directory;  // For the readings.
  Environment environment;
  std::vector<std::string> extra_variables;
  std::map<std::string, std::vector<std::string>, std::less<>> meter_commands;  // By surface.
  absl::Duration timeout = absl::Seconds(20);
  int cancel_fd = -1;
};

struct InstalledAgent {
  std::string executable;
  Environment environment;  // For a worker, less the manifest's launch environment.
};

// Thread-safe.
class Readings {
 public:
  explicit Readings(ProbeSettings settings) : settings_(std::move(settings)) {}

  // Runs the probes that are due, of one surface or all, side by side. A probe that fails is a
  // reading like any other; the only error is that one could not be saved.
  absl::Status Refresh(Freshness freshness, std::string_view surface = "") const;

  // Every known surface, without its defaults. It starts no process.
  std::vector<fleet::SurfaceReading> Cached() const;

  // The environment matches the reading's billing, so the agent is probed first if that is void.
  absl::StatusOr<InstalledAgent> FindAgent(const Manifest& agent) const;

 private:
  ProbeSettings settings_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_HEARTBEAT_READINGS_H_
