// Reading Claude Code's answers about its models and its quota.

#ifndef YOKE_RELAY_HARNESS_CLAUDE_PROBE_ANSWERS_H_
#define YOKE_RELAY_HARNESS_CLAUDE_PROBE_ANSWERS_H_

#include "absl/time/time.h"
#include "base/json.h"
#include "relay/fleet/fleet.pb.h"

namespace yoke {

// From the answer to `initialize`.
fleet::ModelListing ClaudeModels(const Json& initialized);

// From the answer to `get_usage`.
fleet::Meter ClaudeUsageMeter(const Json& usage, absl::Time now);

// From the `rate_limit_info` of a rate_limit_event. A rejection becomes the meter's one refusal.
fleet::Meter ClaudeEventMeter(const Json& rate_limit_info, absl::Time now);

}  // namespace yoke

#endif  // YOKE_RELAY_HARNESS_CLAUDE_PROBE_ANSWERS_H_
