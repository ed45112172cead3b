// The two things that a reading comes from: an agent's CLI, and a meter command.

#ifndef YOKE_RELAY_HEARTBEAT_SOURCES_H_
#define YOKE_RELAY_HEARTBEAT_SOURCES_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/reading.pb.h"
#include "relay/heartbeat/readings.h"
#include "relay/heartbeat/schedule.h"

namespace yoke {

class ReadingSource {
 public:
  virtual ~ReadingSource() = default;

  // What the fingerprint of `last` must be for it to hold. Never empty.
  virtual std::string Fingerprint(const heartbeat::Reading& last) const = 0;
  virtual ReadingState State(const heartbeat::Reading& last, absl::Time now) const = 0;

  // Turns the last reading into the next, but for its times. False if it was cancelled.
  virtual bool Probe(bool read_meter, heartbeat::Reading& reading) const = 0;
};

// The arguments must outlive the source.
std::unique_ptr<ReadingSource> NewAgentSource(const AgentProbe& probe,
                                              const ProbeSettings& settings);
std::unique_ptr<ReadingSource> NewMeterCommandSource(const std::vector<std::string>& argv,
                                                     const ProbeSettings& settings);

}  // namespace yoke

#endif  // YOKE_RELAY_HEARTBEAT_SOURCES_H_
