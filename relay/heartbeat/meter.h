// Building meters from what vendors and meter commands print.

#ifndef YOKE_RELAY_HEARTBEAT_METER_H_
#define YOKE_RELAY_HEARTBEAT_METER_H_

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/json.h"
#include "relay/fleet/fleet.pb.h"

namespace yoke {

inline constexpr int kMaxMeterWindows = 16;

// RFC 3339, or seconds since 1970.
std::optional<absl::Time> JsonTime(const Json& value);

// With no windows yet, so its status is unknown.
fleet::Meter NewMeter(std::string_view source, absl::Time observed_at);

// Adds a window and makes the meter ok, unless `used` is not a number of 0 or more: an absent
// window is not 0% used. `percent_per_unit` is 100 for a fraction. Past kMaxMeterWindows, the
// fullest stay.
void AddMeterWindow(fleet::Meter& meter, std::string_view scope, const Json& minutes,
                    const Json& used, const Json& resets_at, double percent_per_unit = 1);

// A meter that could not be read, and one that does not exist.
fleet::Meter FailedMeter(std::string_view reason);
fleet::Meter NoMeter(std::string_view reason);

// {"windows": [{"scope", "window_minutes", "used_percent", "resets_at"}]}. One faulty window fails
// the whole reading, since it may be the tightest.
absl::StatusOr<fleet::Meter> ParseMeterCommandOutput(std::string_view output, absl::Time now);

}  // namespace yoke

#endif  // YOKE_RELAY_HEARTBEAT_METER_H_
