// Why a machine cannot take the work, as a refusal with its recovery step.

#ifndef YOKE_ROUTING_REFUSALS_H_
#define YOKE_ROUTING_REFUSALS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "base/refusal.h"
#include "routing/availability.h"
#include "routing/decision.h"
#include "routing/machine.h"
#include "routing/meter.h"
#include "routing/policy.h"
#include "routing/quota_pool.h"
#include "routing/selection.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke::routing {

inline std::string_view MachineName(const Machine& machine) {
  return machine.name.empty() ? machine.id : machine.name;
}

inline std::string_view ModelName(const Selection& selection) {
  if (!selection.selector.model.empty()) return selection.selector.model;
  return selection.expected_model.empty() ? "the default model" : selection.expected_model;
}

// The scope of the window that decides, if it is a narrow one; else the pool that the model is in.
inline std::string_view PoolName(const Decision& decision, const Candidate& candidate) {
  const Gauge* gauge = candidate.pool.gauge;
  if (gauge != nullptr && gauge->scope->name != kEveryModel) return gauge->scope->name;
  return PoolName(decision.surface(candidate), decision.selection(candidate).expected_model);
}

// "at 2026-03-01 14:30 UTC, in 2h5m"
inline std::string DescribeMoment(absl::Time time, absl::Time now) {
  return absl::StrCat(absl::FormatTime("at %Y-%m-%d %H:%M UTC, in ", time, absl::UTCTimeZone()),
                      absl::FormatDuration(absl::Ceil(time - now, absl::Minutes(1))));
}

// The efforts that the model has, as far as `family` shows them.
inline std::string EffortsOf(const Surface& surface, const Selection& selection,
                             std::span<const ModelEntry* const> family) {
  std::vector<std::string_view> efforts;
  if (selection.entry != nullptr) {
    efforts.assign(selection.entry->efforts.begin(), selection.entry->efforts.end());
  }
  for (const ModelEntry* entry : family) {
    if (IsVariantOf(surface, entry->model, selection.selector.model)) {
      efforts.push_back(SplitVariant(surface, entry->model).effort);
    }
  }
  const bool has_none = surface.effort_in_token()
                            ? !family.empty()
                            : selection.entry != nullptr && selection.entry->takes_no_effort;
  if (efforts.empty() && !has_none) return absl::StrJoin(surface.efforts, ", ");
  return absl::StrJoin(efforts, ", ");
}

// For a selection with a fault. `where` is " on MACHINE", or empty.
inline absl::Status SelectionRefusal(const Round& round, const Selection& selection,
                                     std::span<const ModelEntry* const> family,
                                     std::string_view where) {
  const Surface& surface = *round.surface;
  const Selector& knobs = selection.selector;
  const auto from = [&](std::string_view value, Source source) {
    if (source == Source::kExplicit) return std::string(value);
    return absl::StrCat(value, " (", SourceName(source, round.owner(source)), ")");
  };
  const std::string model = selection.expected_model.empty() && knobs.model.empty()
                                ? std::string(ModelName(selection))
                                : from(ModelName(selection), selection.model_source);
  const std::string effort = from(knobs.effort, selection.effort_source);
  const std::string list =
      absl::StrCat("`yoke launch --list-models --surface ", surface.id, "`", where);
  const std::string efforts = EffortsOf(surface, selection, family);
  switch (selection.fault) {
    case Fault::kNone:
      return absl::OkStatus();
    case Fault::kExcluded:
      return Refusal("model_excluded",
                     absl::StrCat("session_model_routing.", surface.id, ".excluded rules out ",
                                  model, where, "."),
                     "Pass another --model, or take this one off that list.");
    case Fault::kModelInvalid:
      return ParseSelector(surface, knobs.model).status();
    case Fault::kModelUnsupported:
      if (!family.empty()) {
        return SurfaceRefusal(
            surface, "model_unsupported",
            absl::StrCat(surface.id, where, " offers ", model, " only with an effort."),
            absl::StrCat("Pass --reasoning-effort with one of ", efforts, "."));
      }
      return SurfaceRefusal(surface, "model_unsupported",
                            absl::StrCat(surface.id, where, " does not offer ", model, "."),
                            absl::StrCat("Choose a model from ", list, "."));
    case Fault::kAvailabilityUnknown:
      return SurfaceRefusal(surface, "model_availability_unknown",
                            absl::StrCat(surface.id, where,
                                         " has not listed its models, so the effort or context of ",
                                         model, " cannot be checked."),
                            absl::StrCat("Run `yoke relay probe-models --surface ", surface.id, "`",
                                         where, ", or pass an exact selector alone."));
    case Fault::kEffortUnsupported:
      return SurfaceRefusal(
          surface, "reasoning_effort_unsupported",
          absl::StrCat(surface.id, where, " has no effort ", effort, " for ", model, "."),
          efforts.empty() ? "Omit --reasoning-effort: this model has none to set."
          : selection.effort_source == Source::kExplicit
              ? absl::StrCat("Pass --reasoning-effort with one of ", efforts, ".")
              : absl::StrCat("Set it to one of ", efforts,
                             where.empty() ? "." : ", or pass one as --reasoning-effort."));
    case Fault::kEffortConflict: {
      const Variant variant = SplitVariant(surface, knobs.model);
      return SurfaceRefusal(surface, "reasoning_effort_conflict",
                            absl::StrCat(model, " has the effort ", variant.effort,
                                         ", which conflicts with ", effort, "."),
                            absl::StrCat("Omit the effort, or name the model as ", variant.stem,
                                         variant.suffixes, "."));
    }
    case Fault::kEffortNeedsModel:
      return SurfaceRefusal(
          surface, "model_required_for_reasoning_effort",
          absl::StrCat(surface.id, " can set the effort ", effort, " only on a named model."),
          absl::StrCat("Name a model from ", list, ", or omit the effort."));
    case Fault::kContextUnsupported:
      return SurfaceRefusal(
          surface, "context_window_unsupported",
          absl::StrCat(surface.id, where, " has no ", FormatContextWindow(knobs.context_tokens),
                       " context window for ", model, "."),
          surface.context_suffix.empty()
              ? "Omit --context-window."
              : absl::StrCat("Omit --context-window, or pass ",
                             FormatContextWindow(surface.context_suffix_tokens), "."));
    case Fault::kContextNeedsModel:
      break;
  }
  return SurfaceRefusal(
      surface, "model_required_for_context_window",
      absl::StrCat(surface.id, " can set a context window only on a named model."),
      "Pass --model too, or omit --context-window.");
}

namespace refusals_internal {

inline absl::Status Exhausted(const Decision& decision, const Candidate& candidate) {
  const Gauge& gauge = *candidate.pool.gauge;
  const Surface& surface = decision.surface(candidate);
  const bool withheld = !decision.request->model.empty() && !decision.request->allow_fallback &&
                        !(*decision.policy)[surface].fallbacks.empty();
  return Refusal(
      "quota_exhausted",
      absl::StrCat(
          "The pool \"", PoolName(decision, candidate), "\" that ",
          ModelName(decision.selection(candidate)), " bills to is empty for ", surface.id, " on ",
          MachineName(decision.machine(candidate)), "; ",
          gauge.resets_at == kNever
              ? "the vendor gave no reset time"
              : "it resets " + DescribeMoment(absl::FromUnixMillis(gauge.resets_at), decision.now),
          "."),
      withheld ? "Wait for the reset, or pass --allow-fallback to let a fallback replace --model."
               : absl::StrCat("Wait for the reset, or add a model of another pool to "
                              "session_model_routing.",
                              surface.id, ".fallbacks."));
}

}  // namespace refusals_internal

// OK for one that is eligible.
inline absl::Status CandidateRefusal(const Decision& decision, const Candidate& candidate) {
  const Machine& machine = decision.machine(candidate);
  const std::string_view name = MachineName(machine);
  const Surface& surface = decision.surface(candidate);
  const SurfaceReading& reading = decision.reading(candidate);
  constexpr std::string_view kThenProbe = ", then run `yoke relay probe-models` there.";
  switch (candidate.verdict) {
    case Verdict::kSurfaceAbsent:
      return Refusal("surface_absent", absl::StrCat(surface.id, " is not installed on ", name, "."),
                     absl::StrCat("Install it on the PATH of ", name, kThenProbe));
    case Verdict::kProjectMissing:
      return Refusal("project_checkout_missing",
                     absl::StrCat(name, " has no registered checkout of this project."),
                     absl::StrCat("Run `yoke onboard` in a checkout of it on ", name, "."));
    case Verdict::kOffline:
      return Refusal("liveness_expired", absl::StrCat("No relay is answering on ", name, "."),
                     absl::StrCat("Run `yoke relay start` on ", name, "."));
    case Verdict::kBelowFloor:
      return Refusal("version_below_floor",
                     absl::StrCat(surface.id, " ", reading.version, " on ", name, " is too old."),
                     absl::StrCat("Update it on ", name, kThenProbe));
    case Verdict::kSignedOut:
      return Refusal("signed_out", absl::StrCat(surface.id, " is signed out on ", name, "."),
                     absl::StrCat(reading.login_command.empty()
                                      ? "Sign in"
                                      : absl::StrCat("Run `", reading.login_command, "`"),
                                  " on ", name, kThenProbe));
    case Verdict::kSelectionRefused:
      return SelectionRefusal(decision.rounds[candidate.round], decision.selection(candidate),
                              decision.fleet->models(surface).entries(
                                  decision.resolutions[candidate.resolution].family),
                              absl::StrCat(" on ", name));
    case Verdict::kApiKey:
      return Refusal(
          "api_key_not_allowed",
          absl::StrCat(surface.id, " on ", name,
                       " would bill an API key, although a plan is signed in."),
          absl::StrCat("To pay by the token, pass --surface ", surface.id, " --machine ", name,
                       ", or set session_model_routing.", surface.id, ".allow_api_key to true."));
    case Verdict::kExhausted:
      return refusals_internal::Exhausted(decision, candidate);
    case Verdict::kAtCapacity:
      return Refusal(
          "machine_at_capacity",
          absl::StrCat(name, " has no free lane: ", machine.live_lanes, " of ",
                       machine.max_lanes.value_or(0), " are in use."),
          absl::StrCat("Wait for a worker to finish, or raise settings.max_worker_lanes on ", name,
                       "."));
    case Verdict::kEligible:
      break;
  }
  return absl::OkStatus();
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_REFUSALS_H_
