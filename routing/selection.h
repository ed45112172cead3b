// Resolves model, effort and context for one surface of one machine. Each knob goes alone: what
// was asked, then the machine's default, then the vendor's.

#ifndef YOKE_ROUTING_SELECTION_H_
#define YOKE_ROUTING_SELECTION_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "routing/availability.h"
#include "routing/machine.h"
#include "routing/policy.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke::routing {

// What one surface of one machine offers.
struct Offer {
  const Defaults* defaults = nullptr;  // Null if it has none.
  bool complete = false;               // See Listing::complete().
  // Its models. Those that bear on the model in question are enough: see ModelIndex.
  std::span<const ModelEntry* const> entries;
};

enum class Fault : uint8_t {
  kNone,
  kExcluded,
  kModelInvalid,
  kModelUnsupported,
  kAvailabilityUnknown,
  kEffortUnsupported,
  kEffortConflict,
  kEffortNeedsModel,
  kContextUnsupported,
  kContextNeedsModel,
};

// It points into the Ask and the Offer that it came from.
struct Selection {
  Selector selector;
  std::string_view expected_model;    // With an alias or the vendor's default resolved, if known.
  const ModelEntry* entry = nullptr;  // If the model is listed.
  Source model_source = Source::kVendorDefault;
  Source effort_source = Source::kVendorDefault;
  Source context_source = Source::kVendorDefault;
  Fault fault = Fault::kNone;  // If any, the rest is how far it got.
};

// Whether `token` is `base` with an effort put in.
inline bool IsVariantOf(const Surface& surface, std::string_view token, std::string_view base) {
  const Variant variant = SplitVariant(surface, BareModel(surface, token));
  base = BareModel(surface, base);
  return !variant.effort.empty() && base.size() == variant.stem.size() + variant.suffixes.size() &&
         absl::StartsWithIgnoreCase(base, variant.stem) &&
         absl::EndsWithIgnoreCase(base, variant.suffixes);
}

namespace selection_internal {

inline Selection TakeKnobs(const Surface& surface, const Ask& ask, const Defaults* defaults) {
  Selection selection = {.selector = ask.selector};
  Selector& knobs = selection.selector;
  if (!knobs.model.empty()) selection.model_source = ask.model_source;
  if (!knobs.effort.empty()) selection.effort_source = Source::kExplicit;
  if (knobs.context_tokens != 0) selection.context_source = ask.context_source;
  if (defaults == nullptr) return selection;

  const std::optional<Selector> preferred = TryParseSelector(surface, defaults->model);
  if (knobs.model.empty() && !defaults->model.empty()) {
    knobs.model = preferred ? preferred->model : defaults->model;
    selection.model_source = Source::kPreferredModels;
    if (!preferred) selection.fault = Fault::kModelInvalid;
  }
  if (knobs.effort.empty() && !defaults->effort.empty()) {
    knobs.effort = defaults->effort;
    selection.effort_source = Source::kPreferredEfforts;
  }
  if (knobs.context_tokens == 0 && preferred && preferred->context_tokens != 0) {
    knobs.context_tokens = preferred->context_tokens;
    selection.context_source = Source::kPreferredModels;
  }
  return selection;
}

// Sets the entry, the expected model, and the model as the vendor spells it.
inline void LookUp(const Surface& surface, const Offer& offer, Selection& selection) {
  std::string_view& model = selection.selector.model;
  const std::string_view bare = BareModel(surface, model);
  for (const ModelEntry* entry : offer.entries) {
    if (model.empty()) {
      if (entry->is_default && selection.entry == nullptr) selection.entry = entry;
    } else if (absl::EqualsIgnoreCase(BareModel(surface, entry->model), bare)) {
      selection.entry = entry;
      model = TryParseSelector(surface, entry->model).value_or(Selector{model}).model;
      break;
    } else if (selection.entry == nullptr && SameModel(surface, entry->resolved_model, model)) {
      selection.entry = entry;
    }
  }
  selection.expected_model = model;
  if (const ModelEntry* entry = selection.entry; entry != nullptr) {
    const std::string& served =
        entry->resolved_model.empty() ? entry->model : entry->resolved_model;
    selection.expected_model = TryParseSelector(surface, served).value_or(Selector{model}).model;
  }
}

inline bool Excludes(const Surface& surface, const SurfacePolicy& policy, const Offer& offer,
                     const Selection& selection) {
  if (policy.excluded.empty()) return false;
  const std::string_view model = selection.selector.model;
  if (IsExcluded(surface, policy, model) || IsExcluded(surface, policy, selection.expected_model) ||
      (selection.entry != nullptr && IsExcluded(surface, policy, selection.entry->model))) {
    return true;
  }
  for (const ModelEntry* alias : offer.entries) {
    if (!alias->resolved_model.empty() &&
        SameModel(surface, alias->resolved_model, selection.expected_model) &&
        IsExcluded(surface, policy, alias->model)) {
      return true;
    }
  }
  // With no list to say what "opus" stands for, it may be the excluded Opus.
  return surface.has_family_aliases && selection.entry == nullptr && !model.empty() &&
         !IsOwnModel(surface, model) &&
         std::ranges::any_of(policy.excluded, [&](const std::string& name) {
           return IsOwnModel(surface, name) && absl::StrContainsIgnoreCase(name, model);
         });
}

// A machine's default effort is meant for models that have one to set.
inline bool DropDefaultEffort(Selection& selection) {
  if (selection.effort_source != Source::kPreferredEfforts) return false;
  selection.selector.effort = {};
  selection.effort_source = Source::kVendorDefault;
  return true;
}

// Where effort is a part of the token, finds the advertised token that has the effort asked for.
inline Fault ChooseVariant(const Surface& surface, const Offer& offer, Selection& selection) {
  Selector& knobs = selection.selector;
  const std::string_view carried = SplitVariant(surface, knobs.model).effort;
  // A token that was asked for by name outranks the machine's default effort.
  if (!carried.empty() && carried != knobs.effort &&
      selection.model_source != Source::kPreferredModels) {
    DropDefaultEffort(selection);
  }
  if (knobs.effort.empty() && !carried.empty()) {
    knobs.effort = carried;
    selection.effort_source = selection.model_source;
  }
  if (knobs.effort == carried) return Fault::kNone;
  if (knobs.model.empty()) return Fault::kEffortNeedsModel;
  if (!AcceptsEffort(surface, knobs.effort)) return Fault::kEffortUnsupported;

  bool has_variants = false;
  bool listed = false;
  for (const ModelEntry* entry : offer.entries) {
    listed |= SameModel(surface, entry->model, knobs.model);
    if (!IsVariantOf(surface, entry->model, knobs.model)) continue;
    has_variants = true;
    if (SplitVariant(surface, entry->model).effort == knobs.effort) {
      knobs.model = entry->model;
      return Fault::kNone;
    }
  }
  if (!carried.empty()) return Fault::kEffortConflict;
  if (!offer.complete) return Fault::kAvailabilityUnknown;
  if (!has_variants && !listed) return Fault::kModelUnsupported;
  return !has_variants && DropDefaultEffort(selection) ? Fault::kNone : Fault::kEffortUnsupported;
}

inline Fault CheckEffort(const Surface& surface, Selection& selection) {
  const std::string_view effort = selection.selector.effort;
  const ModelEntry* entry = selection.entry;
  if (effort.empty() || surface.effort_in_token()) return Fault::kNone;
  if (entry != nullptr && entry->takes_no_effort) {
    return DropDefaultEffort(selection) ? Fault::kNone : Fault::kEffortUnsupported;
  }
  const bool accepted = entry == nullptr || entry->efforts.empty()
                            ? AcceptsEffort(surface, effort)
                            : std::ranges::find(entry->efforts, effort) != entry->efforts.end();
  return accepted ? Fault::kNone : Fault::kEffortUnsupported;
}

inline Fault CheckContext(const Surface& surface, const Selection& selection) {
  const int32_t tokens = selection.selector.context_tokens;
  if (tokens == 0) return Fault::kNone;
  if (!surface.effort_in_token() && tokens != surface.context_suffix_tokens) {
    return Fault::kContextUnsupported;
  }
  if (selection.selector.model.empty()) return Fault::kContextNeedsModel;
  if (!surface.effort_in_token()) return Fault::kNone;
  if (selection.entry == nullptr) return Fault::kAvailabilityUnknown;
  return LabelContextWindow(selection.entry->description) == tokens ? Fault::kNone
                                                                    : Fault::kContextUnsupported;
}

inline Fault Check(const Surface& surface, const SurfacePolicy& policy, const Offer& offer,
                   Selection& selection) {
  if (surface.effort_in_token()) {
    if (IsExcluded(surface, policy, selection.selector.model)) return Fault::kExcluded;
    if (const Fault fault = ChooseVariant(surface, offer, selection); fault != Fault::kNone) {
      return fault;
    }
  }
  LookUp(surface, offer, selection);
  if (Excludes(surface, policy, offer, selection)) return Fault::kExcluded;
  if (offer.complete && selection.entry == nullptr && !selection.selector.model.empty()) {
    return Fault::kModelUnsupported;
  }
  const Fault fault = CheckEffort(surface, selection);
  return fault != Fault::kNone ? fault : CheckContext(surface, selection);
}

}  // namespace selection_internal

// Allocates nothing.
inline Selection Resolve(const Surface& surface, const SurfacePolicy& policy, const Ask& ask,
                         const Offer& offer) {
  Selection selection = selection_internal::TakeKnobs(surface, ask, offer.defaults);
  if (selection.fault == Fault::kNone) {
    selection.fault = selection_internal::Check(surface, policy, offer, selection);
  }
  return selection;
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_SELECTION_H_
