// Reading Codex's answers about its models and its quota.

#ifndef YOKE_RELAY_HARNESS_CODEX_PROBE_ANSWERS_H_
#define YOKE_RELAY_HARNESS_CODEX_PROBE_ANSWERS_H_

#include "absl/time/time.h"
#include "base/json.h"
#include "relay/fleet/fleet.pb.h"

namespace yoke {

// Adds the visible models of one page of `model/list`.
void AddCodexModels(const Json& page, fleet::ModelListing& listing);

// From the result of `account/rateLimits/read`.
fleet::Meter CodexAccountMeter(const Json& result, absl::Time now);

// From the `rate_limits` of a rollout's token_count event, which cover one pool.
fleet::Meter CodexRolloutMeter(const Json& rate_limits, absl::Time observed_at);

}  // namespace yoke

#endif  // YOKE_RELAY_HARNESS_CODEX_PROBE_ANSWERS_H_
