// Times and durations as people type and read them. Nothing here reads the clock.

#ifndef YOKE_BASE_CLOCK_H_
#define YOKE_BASE_CLOCK_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace yoke {

// "90s", "2h", "1h30m", "3d", "2 hours", in either case. Never negative.
absl::StatusOr<absl::Duration> ParseDuration(std::string_view text);

// RFC 3339; a local date with an optional time ("2026-03-01 14:30"); or a duration before `now`
// ("2h", "2 hours ago").
absl::StatusOr<absl::Time> ParseTime(std::string_view text, absl::Time now);

// The two largest units: "45s", "12m", "3h 5m", "2d 4h".
std::string FormatSpan(absl::Duration duration);

// "12m ago" or "in 3h 5m".
std::string FormatRelative(absl::Time time, absl::Time now);

// RFC 3339 in UTC, to the second.
std::string FormatUtc(absl::Time time);

}  // namespace yoke

#endif  // YOKE_BASE_CLOCK_H_
