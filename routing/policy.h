// session_model_routing: which model each tier of work asks for, and which are never launched.

#ifndef YOKE_ROUTING_POLICY_H_
#define YOKE_ROUTING_POLICY_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "routing/request.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke::routing {

enum class Tier : uint8_t { kNone, kTier1, kTier2 };
inline constexpr std::array<std::string_view, 3> kTierNames = {"", "tier1", "tier2"};

// Models are selectors. Empty is unset.
struct SurfacePolicy {
  std::string tier1;
  std::string tier2;
  Tier worker_tier = Tier::kNone;
  std::vector<std::string> excluded;
  std::vector<std::string> fallbacks;  // MODEL or SURFACE:MODEL, tried in order.
  bool allow_api_key = false;

  bool operator==(const SurfacePolicy&) const = default;

  const std::string& model(Tier tier) const { return tier == Tier::kTier2 ? tier2 : tier1; }
};

struct Policy {
  std::array<SurfacePolicy, kSurfaces.size()> surfaces;

  bool operator==(const Policy&) const = default;

  SurfacePolicy& operator[](const Surface& surface) { return surfaces[SurfaceIndex(surface)]; }
  const SurfacePolicy& operator[](const Surface& surface) const {
    return surfaces[SurfaceIndex(surface)];
  }
};

// Where a knob's value came from.
enum class Source : uint8_t {
  kVendorDefault,
  kPreferredModels,
  kPreferredEfforts,
  kTier1,
  kTier2,
  kFallbacks,
  kExplicit,
};

// `surface` is the one whose entry in the config supplied the value.
inline std::string SourceName(Source source, const Surface& surface) {
  switch (source) {
    case Source::kVendorDefault:
      return "vendor default";
    case Source::kPreferredModels:
      return absl::StrCat("preferred_session_models.", surface.id);
    case Source::kPreferredEfforts:
      return absl::StrCat("preferred_session_reasoning_efforts.", surface.id);
    case Source::kTier1:
      return absl::StrCat("session_model_routing.", surface.id, ".tier1");
    case Source::kTier2:
      return absl::StrCat("session_model_routing.", surface.id, ".tier2");
    case Source::kFallbacks:
      return absl::StrCat("session_model_routing.", surface.id, ".fallbacks");
    case Source::kExplicit:
      break;
  }
  return "explicit request";
}

inline Tier TierFor(const SurfacePolicy& policy, const Request& request) {
  if (request.steering) return Tier::kTier1;
  if (policy.worker_tier != Tier::kNone) return policy.worker_tier;
  return request.work_kind == WorkKind::kSimple ? Tier::kTier2 : Tier::kTier1;
}

// By name alone. What aliases stand for depends on the machine: see Resolve().
inline bool IsExcluded(const Surface& surface, const SurfacePolicy& policy,
                       std::string_view model) {
  return !model.empty() && std::ranges::any_of(policy.excluded, [&](const std::string& name) {
    return SameModel(surface, name, model);
  });
}

// What is settled before a machine is known. It points into the request and the policy.
struct Ask {
  Selector selector;
  Source model_source = Source::kVendorDefault;
  Source context_source = Source::kVendorDefault;
};

// The request's flags over `selector`, which came from `source`.
inline Ask AskFor(const Request& request, const Selector& selector, Source source) {
  const bool explicit_context = request.context_tokens != 0;
  return {.selector = {selector.model, request.effort,
                       explicit_context ? request.context_tokens : selector.context_tokens},
          .model_source = source,
          .context_source = explicit_context ? Source::kExplicit : source};
}

// The explicit model, else the tier's. A tier that is unset or excluded leaves it to the machine.
inline absl::StatusOr<Ask> PreferredAsk(const Surface& surface, const SurfacePolicy& policy,
                                        const Request& request) {
  if (!request.model.empty()) return AskFor(request, {.model = request.model}, Source::kExplicit);
  const Tier tier = TierFor(policy, request);
  const std::string& model = policy.model(tier);
  if (model.empty() || IsExcluded(surface, policy, model)) {
    return AskFor(request, {}, Source::kVendorDefault);
  }
  ABSL_ASSIGN_OR_RETURN(const Selector selector, ParseSelector(surface, model));
  return AskFor(request, selector, tier == Tier::kTier1 ? Source::kTier1 : Source::kTier2);
}

struct Fallback {
  const Surface* surface;
  Selector selector;
};

// Reads an entry of the `fallbacks` of `home`.
inline absl::StatusOr<Fallback> ParseFallback(const Surface& home, std::string_view text) {
  const Surface* surface = &home;
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    surface = FindSurface(text.substr(0, colon));
    if (surface == nullptr) return UnsupportedSurface(text.substr(0, colon));
    text = absl::StripAsciiWhitespace(text.substr(colon + 1));
  }
  ABSL_ASSIGN_OR_RETURN(const Selector selector, ParseSelector(*surface, text));
  return Fallback{surface, selector};
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_POLICY_H_
