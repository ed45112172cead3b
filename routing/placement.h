// Decides which model, on which surface of which machine, does a piece of work.

#ifndef YOKE_ROUTING_PLACEMENT_H_
#define YOKE_ROUTING_PLACEMENT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/refusal.h"
#include "routing/decision.h"
#include "routing/fleet.h"
#include "routing/machine.h"
#include "routing/model_index.h"
#include "routing/policy.h"
#include "routing/quota_pool.h"
#include "routing/refusals.h"
#include "routing/request.h"
#include "routing/selection.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke::routing {

// Machines this near to the best headroom count as its equals.
inline constexpr float kHeadroomBand = 10;

namespace placement_internal {

class Placer {
 public:
  explicit Placer(Decision& decision)
      : decision_(decision),
        fleet_(*decision.fleet),
        policy_(*decision.policy),
        request_(*decision.request),
        now_(absl::ToUnixMillis(decision.now)),
        home_(fleet_.FindId(request_.home_machine).value_or(fleet_.size())),
        checkouts_(fleet_.Checkouts(request_.project)),
        last_(fleet_.size()) {}

  absl::Status Place() {
    if (fleet_.size() == 0) {
      return Refusal("no_eligible_relay", "No machine has reported what it can run.",
                     "Run `yoke relay start` on a machine that has an agent installed.");
    }
    if (!request_.machine.empty()) {
      ABSL_ASSIGN_OR_RETURN(first_, fleet_.Find(request_.machine));
      last_ = first_ + 1;
    }
    ABSL_ASSIGN_OR_RETURN(const Surfaces surfaces, SurfacesToTry());
    plan_signed_in_ =
        std::ranges::any_of(surfaces, [&](auto* surface) { return HasPlan(*surface); });
    decision_.candidates.reserve(surfaces.size() * (last_ - first_));
    absl::InlinedVector<Round, kSurfaces.size()> rounds;
    for (const Surface* surface : surfaces) {
      ABSL_ASSIGN_OR_RETURN(const Ask ask, PreferredAsk(*surface, policy_[*surface], request_));
      rounds.push_back({.surface = surface, .ask = ask});
    }
    for (const Round& round : rounds) Weigh(round);
    if (request_.model.empty() || request_.allow_fallback) ABSL_RETURN_IF_ERROR(TryFallbacks());
    if (standing_ == 0) return Refuse();
    Choose();
    return absl::OkStatus();
  }

 private:
  using Surfaces = absl::InlinedVector<const Surface*, kSurfaces.size()>;

  // A partial list refuses nothing, so a named model goes only where it is known to belong.
  absl::StatusOr<Surfaces> SurfacesToTry() const {
    if (request_.surface != nullptr) return Surfaces{request_.surface};
    const std::string& model = request_.model;
    const auto lists = [&](const Surface& surface) {
      return !fleet_.models(surface).Find(surface, model).empty() ||
             SameModel(surface, model, policy_[surface].tier1) ||
             SameModel(surface, model, policy_[surface].tier2);
    };
    // "claude-opus-5-high" is a reseller's variant, although it starts as the vendor's own do.
    const bool is_variant = std::ranges::any_of(kSurfaces, [&](const Surface& surface) {
      return SplitVariant(surface, model).stem != model && lists(surface);
    });
    Surfaces surfaces;
    for (const Surface& surface : kSurfaces) {
      if (model.empty() || lists(surface) || IsExcluded(surface, policy_[surface], model) ||
          (!is_variant && IsOwnModel(surface, model))) {
        surfaces.push_back(&surface);
      }
    }
    if (!surfaces.empty()) return surfaces;
    return Refusal("model_surface_unknown", absl::StrCat("No surface lists ", model, "."),
                   "Check the name with `yoke launch --list-models`, or pass --surface too.");
  }

  // A plan counts although its machine is asleep, so that a closed laptop never starts a bill.
  bool HasPlan(const Surface& surface) const {
    const std::span<const Fleet::Seat> seats = fleet_.seats(surface);
    for (uint32_t machine = first_; machine < last_; ++machine) {
      const Fleet::Seat& seat = seats[machine];
      if (seat.billing == Billing::kPlan && seat.installed && seat.sign_in != SignIn::kSignedOut &&
          (request_.project.empty() || std::ranges::binary_search(checkouts_, machine))) {
        return true;
      }
    }
    return false;
  }

  absl::Status TryFallbacks() {
    for (size_t i = 0, preferred = decision_.rounds.size(); i < preferred; ++i) {
      // Nothing got past this check, so every machine that could run the model is confirmed empty.
      if (decision_.rounds[i].best != Verdict::kExhausted) continue;
      const Surface& home = *decision_.rounds[i].surface;
      for (const std::string& entry : policy_[home].fallbacks) {
        if (standing_ != 0) return absl::OkStatus();
        ABSL_ASSIGN_OR_RETURN(const Fallback fallback, ParseFallback(home, entry));
        plan_signed_in_ = plan_signed_in_ || HasPlan(*fallback.surface);
        Weigh({.surface = fallback.surface,
               .ask = AskFor(request_, fallback.selector, Source::kFallbacks),
               .fallback_of = &home});
      }
    }
    return absl::OkStatus();
  }

  // Adds a candidate for each machine.
  void Weigh(Round round) {
    const Surface& surface = *round.surface;
    const std::span<const Fleet::Seat> seats = fleet_.seats(surface);
    const std::span<const Fleet::Host> hosts = fleet_.hosts();
    const bool named = !round.ask.selector.model.empty();
    const bool keys_barred = plan_signed_in_ && !policy_[surface].allow_api_key;
    // Both are in the order of machines, so each is walked once.
    std::span<const ModelIndex::Posting> listed;
    if (named) listed = fleet_.models(surface).Find(surface, round.ask.selector.model);
    std::span<const uint32_t> checkouts = checkouts_;
    resolved_.clear();

    round.begin = decision_.candidates.size();
    round.end = round.begin + (last_ - first_);
    decision_.candidates.resize(round.end);
    Candidate* candidate = &decision_.candidates[round.begin];
    for (uint32_t machine = first_; machine < last_; ++machine, ++candidate) {
      const Fleet::Seat& seat = seats[machine];
      const Fleet::Host& host = hosts[machine];
      while (!checkouts.empty() && checkouts[0] < machine) checkouts = checkouts.subspan(1);
      while (!listed.empty() && listed[0].machine < machine) listed = listed.subspan(1);
      candidate->machine = machine;
      candidate->round = decision_.rounds.size();
      candidate->verdict = [&] {
        if (!seat.installed) return Verdict::kSurfaceAbsent;
        if (!request_.project.empty() && (checkouts.empty() || checkouts[0] != machine)) {
          return Verdict::kProjectMissing;
        }
        if (host.live_until < now_ && machine != home_) return Verdict::kOffline;
        if (seat.below_floor) return Verdict::kBelowFloor;
        if (seat.sign_in == SignIn::kSignedOut) return Verdict::kSignedOut;

        uint32_t family = named ? ModelIndex::kNoFamily : seat.default_family;
        if (!listed.empty() && listed[0].machine == machine) family = listed[0].family;
        candidate->resolution = ResolveOnce(round, machine, seat, family, named);
        Resolution& resolution = decision_.resolutions[candidate->resolution];
        if (resolution.selection.fault != Fault::kNone) return Verdict::kSelectionRefused;

        candidate->pool = fleet_.quota(seat).Read(resolution.scopes, now_);
        if (keys_barred && seat.billing == Billing::kApiKey) return Verdict::kApiKey;
        if (candidate->pool.state == PoolState::kExhausted) return Verdict::kExhausted;
        if (host.live_lanes >= host.max_lanes) return Verdict::kAtCapacity;
        Rank(*candidate, seat);
        return Verdict::kEligible;
      }();
      round.best = std::max(round.best, candidate->verdict);
    }
    decision_.rounds.push_back(round);
  }

  uint32_t ResolveOnce(const Round& round, uint32_t machine, const Fleet::Seat& seat,
                       uint32_t family, bool named) {
    const auto [known, is_new] = resolved_.try_emplace(
        uint64_t{family} << 32 | seat.profile[named ? 1 : 0], decision_.resolutions.size());
    if (is_new) {
      const Surface& surface = *round.surface;
      const Selection selection = Resolve(surface, policy_[surface], round.ask,
                                          {.defaults = &fleet_.reading(machine, surface).defaults,
                                           .complete = seat.complete,
                                           .entries = fleet_.models(surface).entries(family)});
      decision_.resolutions.push_back({selection, family, {surface, selection.expected_model}});
    }
    return known->second;
  }

  // Fresh room, then old room, then no reading, then an old reading of no room. Within each, a
  // sign-in that could not be checked comes second.
  void Rank(Candidate& candidate, const Fleet::Seat& seat) {
    const Pool& pool = candidate.pool;
    int standing = 2;
    if (pool.gauge != nullptr) {
      standing = pool.state == PoolState::kAvailable ? 4 : pool.headroom_percent > 0 ? 3 : 1;
    }
    candidate.standing = 2 * standing + (seat.sign_in == SignIn::kSignedIn ? 1 : 0);
    if (candidate.standing > standing_) {
      standing_ = candidate.standing;
      headroom_ = pool.headroom_percent;
    } else if (candidate.standing == standing_) {
      headroom_ = std::max(headroom_, pool.headroom_percent);
    }
  }

  void Choose() {
    const auto order = [&](const Candidate& c) {
      const Fleet::Host& host = fleet_.hosts()[c.machine];
      return std::tuple(c.machine != home_, host.borrowed, -c.pool.headroom_percent,
                        host.live_lanes);
    };
    const Candidate*& chosen = decision_.chosen;
    for (const Candidate& candidate : decision_.candidates) {
      if (candidate.standing != standing_ ||
          candidate.pool.headroom_percent < headroom_ - kHeadroomBand) {
        continue;
      }
      if (chosen == nullptr || order(candidate) < order(*chosen) ||
          (order(candidate) == order(*chosen) &&
           decision_.machine(candidate).id < decision_.machine(*chosen).id)) {
        chosen = &candidate;
      }
    }
  }

  // Speaks for the machine that came nearest. A fallback speaks only if waiting would help it.
  absl::Status Refuse() {
    const auto order = [&](const Candidate& c) {
      const Millis reset = c.verdict == Verdict::kExhausted ? c.pool.gauge->resets_at : kNever;
      return std::tuple(-static_cast<int>(c.verdict), reset, c.machine != home_, c.round);
    };
    const Candidate* nearest = &decision_.candidates.front();
    Millis retry_at = kNever;
    for (const Candidate& candidate : decision_.candidates) {
      if (candidate.verdict == Verdict::kExhausted) {
        retry_at = std::min(retry_at, candidate.pool.gauge->resets_at);
      }
      if (decision_.is_fallback(candidate) && candidate.verdict != Verdict::kAtCapacity) continue;
      if (order(candidate) < order(*nearest) ||
          (order(candidate) == order(*nearest) &&
           decision_.machine(candidate).id < decision_.machine(*nearest).id)) {
        nearest = &candidate;
      }
    }
    if (retry_at != kNever) decision_.retry_at = absl::FromUnixMillis(retry_at);
    if (nearest->verdict >= Verdict::kSelectionRefused)
      return CandidateRefusal(decision_, *nearest);

    if (decision_.rounds.size() == 1) {
      // What no machine could put right is named before what is wrong with the machines.
      const Round& round = decision_.rounds.front();
      const Selection selection = Resolve(*round.surface, policy_[*round.surface], round.ask, {});
      for (const Fault fault : {Fault::kExcluded, Fault::kEffortUnsupported, Fault::kEffortConflict,
                                Fault::kContextUnsupported}) {
        if (selection.fault == fault) return SelectionRefusal(round, selection, {}, "");
      }
    } else if (nearest->verdict == Verdict::kSurfaceAbsent) {
      return Refusal(
          "surface_absent",
          absl::StrCat(
              "No agent that could run this is installed on ",
              last_ - first_ > 1 ? "any machine" : MachineName(decision_.machine(*nearest)), "."),
          absl::StrCat("Install one of ", SurfaceNames(),
                       " on the PATH, then run `yoke relay probe-models`."));
    }
    return CandidateRefusal(decision_, *nearest);
  }

  Decision& decision_;
  const Fleet& fleet_;
  const Policy& policy_;
  const Request& request_;
  const Millis now_;
  const uint32_t home_;
  const std::span<const uint32_t> checkouts_;
  uint32_t first_ = 0;  // The machines to weigh.
  uint32_t last_;
  bool plan_signed_in_ = false;
  absl::flat_hash_map<uint64_t, uint32_t> resolved_;  // In this round, by family and profile.
  uint8_t standing_ = 0;                              // The best so far; zero if none is eligible.
  float headroom_ = 0;                                // The best of that standing.
};

}  // namespace placement_internal

// Where the work can go now; or why it cannot, and when a pool resets. Time is linear in the number
// of machines, and their order makes no difference.
inline Decision Decide(const Fleet& fleet, const Policy& policy, const Request& request,
                       absl::Time now) {
  Decision decision(fleet, policy, request, now);
  decision.refusal = placement_internal::Placer(decision).Place();
  return decision;
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_PLACEMENT_H_
