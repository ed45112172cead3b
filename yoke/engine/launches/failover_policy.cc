#include "yoke/engine/launches/failover_policy.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/timestamp.h"
#include "relay/guard/guard_harness.h"
#include "relay/launcher/failure.h"
#include "routing/policy.h"
#include "routing/surface.h"
#include "yoke/engine/launches/lifecycle.h"

namespace yoke {
namespace {

constexpr absl::Duration kLeastPause = absl::Minutes(5);

std::string_view ModelOf(const fleet::Selection& selection) {
  return selection.model().empty() ? selection.expected_model() : selection.model();
}

std::string Describe(const fleet::Selection& selection, std::string_view machine) {
  const std::string_view model = ModelOf(selection);
  return absl::StrCat(selection.surface(), model.empty() ? "" : ":", model, " on ", machine);
}

bool IsSamePlace(const api::LaunchOrigin& origin, const fleet::Decision& decision) {
  return Describe(origin.selection(), origin.machine_id()) ==
         Describe(decision.selection(), decision.machine_id());
}

// The latest run that was routed for a person's request.
const api::LaunchRun& FirstChoice(const api::Launch& launch) {
  const auto& runs = launch.runs();
  const auto found = std::find_if(runs.rbegin(), runs.rend(), [](const api::LaunchRun& run) {
    return run.kind() == "launch" || run.kind() == "retry";
  });
  return found == runs.rend() ? runs[0] : *found;
}

}  // namespace

int FailoversInARow(const api::Launch& launch) {
  const auto& runs = launch.runs();
  const auto other = std::find_if(runs.rbegin(), runs.rend(),
                                  [](const api::LaunchRun& run) { return !run.has_move(); });
  return static_cast<int>(other - runs.rbegin());
}

bool RanOutOfQuota(const api::LaunchRun& run) {
  return run.progress().failure().code() == kQuotaExhaustedCode && !run.has_stop_reason();
}

bool FailedToArrive(const api::LaunchRun& run) {
  return run.has_move() && run.machine_id() != run.move().origin().machine_id() &&
         !run.progress().has_process() && !run.has_stop_reason() &&
         run.progress().failure().code() != "worker_lost";
}

api::LaunchOrigin OriginOf(const api::Launch& launch) {
  const api::LaunchRun& run = LastRun(launch);
  const launcher::Progress& progress = run.progress();
  api::LaunchOrigin origin;
  origin.set_machine_id(run.machine_id());
  origin.set_machine_name(run.machine_name());
  *origin.mutable_selection() = run.selection();
  origin.set_session_id(progress.session_id());
  origin.set_checkout(launch.checkout());
  origin.set_directory(launch.directory());
  origin.set_branch(launch.branch());
  origin.set_generation(launch.generation());
  origin.set_base_commit(progress.base_commit());
  for (const fleet::LimitRefusal& refusal : progress.meter().refusals()) {
    if (refusal.has_resets_at()) *origin.mutable_resets_at() = refusal.resets_at();
  }
  return origin;
}

fleet::RoutingTable RestrictedRouting(fleet::RoutingTable routing) {
  for (fleet::SurfaceRouting& entry : *routing.mutable_surfaces()) {
    const routing::Surface* home = routing::FindSurface(entry.surface());
    auto& fallbacks = *entry.mutable_fallbacks();
    const auto unguarded = [&](const std::string& text) {
      if (home == nullptr) return true;
      const absl::StatusOr<routing::Fallback> fallback = routing::ParseFallback(*home, text);
      return !fallback.ok() || FindGuardHarness(fallback->surface->id) == nullptr;
    };
    fallbacks.erase(std::remove_if(fallbacks.begin(), fallbacks.end(), unguarded), fallbacks.end());
  }
  return routing;
}

api::RouteFlags FailoverFlags(const api::Launch& launch, const fleet::RoutingTable& routing) {
  api::RouteFlags flags = FlagsOf(launch);
  const api::LaunchRun& first = FirstChoice(launch);
  const std::string_view source = first.selection().model_source();
  // A launch that began on a fallback is routed as it was then.
  if (!source.ends_with(".fallbacks")) {
    flags.set_surface(first.selection().surface());
    // A default is not the same model on every machine, so it is named.
    if (flags.model().empty() && !source.starts_with("session_model_routing.")) {
      flags.set_model(ModelOf(first.selection()));
      flags.set_allow_fallback(true);
    }
  }
  const bool restricted = !launch.handoff_id().empty();
  *flags.mutable_routing() = restricted ? RestrictedRouting(routing) : routing;
  if (restricted) flags.clear_project();  // It needs no checkout.
  const api::LaunchMove& move = LastRun(launch).move();
  if (!move.stays_because().empty()) flags.set_machine(move.origin().machine_id());
  return flags;
}

absl::Time NotBefore(const api::LaunchOrigin& origin, const fleet::Decision& decision) {
  if (!IsSamePlace(origin, decision)) return absl::InfinitePast();
  const absl::Time paused = FromTimestamp(origin.stopped_at()) + kLeastPause;
  return origin.has_resets_at() ? std::min(paused, FromTimestamp(origin.resets_at())) : paused;
}

bool WaitingHelps(const fleet::Decision& decision) {
  return decision.has_retry_at() ||
         std::ranges::any_of(decision.candidates(), [](const fleet::Candidate& candidate) {
           return candidate.verdict() == kQuotaExhaustedCode ||
                  candidate.verdict() == "machine_at_capacity";
         });
}

std::string_view MoveKind(const api::LaunchOrigin& origin, const fleet::Decision& decision) {
  if (IsSamePlace(origin, decision)) return "reset";
  if (decision.outcome() == "assigned_fallback") return "fallback";
  return decision.machine_id() == origin.machine_id() ? "reset" : "other_machine";
}

std::string MoveReason(const api::LaunchMove& move, const fleet::Decision& decision) {
  const api::LaunchOrigin& origin = move.origin();
  std::string text =
      absl::StrCat(Describe(origin.selection(), origin.machine_name()), " hit a usage limit. ");
  const std::string place = Describe(decision.selection(), decision.machine_name());
  if (move.kind() == "fallback") {
    absl::StrAppend(&text, "It goes on with the fallback ", place, ".");
  } else if (move.kind() == "other_machine") {
    absl::StrAppend(&text, "It goes on with ", place, ", which has room.");
  } else if (move.kind() == "reset") {
    absl::StrAppend(&text, "It goes on with ", place, ", whose quota has reset.");
  } else if (!move.pack_job_id().empty()) {
    absl::StrAppend(&text, "Its files are on their way to ", decision.machine_name(), ".");
  } else if (move.has_resumes_at()) {
    absl::StrAppend(&text, "Nothing that it may use has room, so it waits until ",
                    FormatUtc(FromTimestamp(move.resumes_at())), ".");
  } else {
    absl::StrAppend(&text, "It waits for room.");
  }
  if (!move.stays_because().empty()) {
    absl::StrAppend(&text, " It stays on ", origin.machine_name(), ": ", move.stays_because());
  }
  return text;
}

}  // namespace yoke
