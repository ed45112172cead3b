// The outcome of placement, with everything that was weighed. explain.h puts it into words.

#ifndef YOKE_ROUTING_DECISION_H_
#define YOKE_ROUTING_DECISION_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "routing/fleet.h"
#include "routing/machine.h"
#include "routing/policy.h"
#include "routing/quota_pool.h"
#include "routing/request.h"
#include "routing/selection.h"
#include "routing/surface.h"

namespace yoke::routing {

// In the order of checking, so a later one came nearer to running the work.
enum class Verdict : uint8_t {
  kSurfaceAbsent,
  kProjectMissing,
  kOffline,
  kBelowFloor,
  kSignedOut,
  kSelectionRefused,
  kApiKey,
  kExhausted,
  kAtCapacity,
  kEligible,
};

// One way that an Ask resolves, shared by the machines that resolve it alike.
struct Resolution {
  Selection selection;
  uint32_t family;
  ScopeFilter scopes;
};

// One surface of one machine, weighed for one model.
struct Candidate {
  Pool pool;  // This and `resolution` are set from kSelectionRefused on.
  uint32_t machine = 0;
  uint32_t resolution = 0;
  uint32_t round = 0;
  Verdict verdict = Verdict::kSurfaceAbsent;
  uint8_t standing = 0;  // If eligible, a higher one goes first whatever the headroom.
};

// One model, tried on every machine.
struct Round {
  const Surface* surface;
  Ask ask;
  const Surface* fallback_of = nullptr;  // The surface whose fallback this is, if it is one.
  size_t begin = 0;                      // Its candidates.
  size_t end = 0;
  Verdict best = Verdict::kSurfaceAbsent;

  // The surface whose entry in the config `source` is in.
  const Surface& owner(Source source) const {
    return source == Source::kFallbacks ? *fallback_of : *surface;
  }
};

// It points into the fleet, the policy and the request, which must outlive it unchanged.
struct Decision {
  const Fleet* fleet;
  const Policy* policy;
  const Request* request;
  absl::Time now;

  absl::Status refusal;               // OK if and only if there is a choice.
  const Candidate* chosen = nullptr;  // One of `candidates`.
  // If nothing was chosen, when the first of the empty pools resets, if that is known.
  std::optional<absl::Time> retry_at;

  absl::InlinedVector<Round, kSurfaces.size()> rounds;
  std::vector<Candidate> candidates;
  std::vector<Resolution> resolutions;

  Decision(const Fleet& fleet, const Policy& policy, const Request& request, absl::Time now)
      : fleet(&fleet), policy(&policy), request(&request), now(now) {}
  Decision(Decision&&) = default;

  const Machine& machine(const Candidate& c) const { return fleet->machine(c.machine); }
  const Surface& surface(const Candidate& c) const { return *rounds[c.round].surface; }
  const SurfaceReading& reading(const Candidate& c) const {
    return fleet->reading(c.machine, surface(c));
  }
  bool is_fallback(const Candidate& c) const { return rounds[c.round].fallback_of != nullptr; }
  // From Verdict::kSelectionRefused on.
  const Selection& selection(const Candidate& c) const {
    return resolutions[c.resolution].selection;
  }
};

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_DECISION_H_
