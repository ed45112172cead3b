// The states of a handoff, and how long one lasts.

#ifndef YOKE_API_HANDOFFS_STATES_H_
#define YOKE_API_HANDOFFS_STATES_H_

#include <string_view>

#include "absl/time/time.h"

namespace yoke {

inline constexpr absl::Duration kHandoffLifetime = absl::Hours(30 * 24);

namespace handoff_state {
inline constexpr std::string_view kOpen = "open";
inline constexpr std::string_view kTaken = "taken";
inline constexpr std::string_view kWaiting = "waiting";
inline constexpr std::string_view kDone = "done";
inline constexpr std::string_view kFailed = "failed";
inline constexpr std::string_view kCancelled = "cancelled";
inline constexpr std::string_view kExpired = "expired";
}  // namespace handoff_state

}  // namespace yoke

#endif  // YOKE_API_HANDOFFS_STATES_H_
