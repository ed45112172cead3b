// A decision in words.

#ifndef YOKE_ROUTING_EXPLAIN_H_
#define YOKE_ROUTING_EXPLAIN_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "routing/decision.h"
#include "routing/machine.h"
#include "routing/meter.h"
#include "routing/policy.h"
#include "routing/quota_pool.h"
#include "routing/refusals.h"
#include "routing/request.h"
#include "routing/selection.h"
#include "routing/surface.h"

namespace yoke::routing {

inline std::string DescribeRoom(const Pool& pool) {
  if (pool.gauge == nullptr) return "no quota reading";
  return absl::StrCat(FormatPercent(pool.headroom_percent), " headroom",
                      pool.state == PoolState::kStale ? " on a stale reading" : "");
}

// "chosen", "outranked", or a refusal's code.
inline std::string VerdictCode(const Decision& decision, const Candidate& candidate) {
  if (&candidate == decision.chosen) return "chosen";
  if (candidate.verdict == Verdict::kEligible) return "outranked";
  return RefusalCode(CandidateRefusal(decision, candidate));
}

// A sentence on why it was chosen or passed over.
inline std::string CandidateReason(const Decision& decision, const Candidate& candidate) {
  if (candidate.verdict != Verdict::kEligible) {
    return std::string(CandidateRefusal(decision, candidate).message());
  }
  const Candidate& chosen = *decision.chosen;
  const Machine& machine = decision.machine(candidate);
  const Machine& winner = decision.machine(chosen);
  const std::string has = absl::StrCat(decision.surface(candidate).id, " on ", MachineName(machine),
                                       " has ", DescribeRoom(candidate.pool));
  if (&candidate == &chosen) {
    const auto eligible =
        std::ranges::count(decision.candidates, Verdict::kEligible, &Candidate::verdict);
    return absl::StrCat(has, eligible == 1 ? " and is the only one that can take the work."
                                           : absl::StrCat(" and ranks first of ", eligible, "."));
  }
  std::string why = "comes first among equals";
  if (chosen.standing / 2 != candidate.standing / 2 ||
      chosen.pool.headroom_percent > candidate.pool.headroom_percent) {
    why = "has " + DescribeRoom(chosen.pool);
  } else if (chosen.standing != candidate.standing) {
    why = "is known to be signed in";
  } else if (&winner != &machine && winner.id == decision.request->home_machine) {
    why = "has about as much and is this machine";
  } else if (machine.borrowed && !winner.borrowed) {
    why = "has about as much and is your own";
  } else if (winner.live_lanes < machine.live_lanes) {
    why = "has as much and is less busy";
  }
  return absl::StrCat(has, "; ", decision.surface(chosen).id, " on ", MachineName(winner), " ", why,
                      ".");
}

// The candidates worth showing, the chosen one first and then the nearest. A surface that is not
// installed is left out if the machine has another to speak for it.
inline std::vector<const Candidate*> RankedCandidates(const Decision& decision) {
  std::vector<bool> spoken_for(decision.fleet->size());
  for (const Candidate& candidate : decision.candidates) {
    if (candidate.verdict != Verdict::kSurfaceAbsent) spoken_for[candidate.machine] = true;
  }
  std::vector<const Candidate*> ranked;
  for (const Candidate& candidate : decision.candidates) {
    if (candidate.verdict != Verdict::kSurfaceAbsent || !spoken_for[candidate.machine] ||
        decision.is_fallback(candidate)) {
      ranked.push_back(&candidate);
    }
  }
  std::ranges::sort(ranked, {}, [&](const Candidate* c) {
    return std::tuple(c != decision.chosen, -static_cast<int>(c->verdict), -c->standing,
                      -c->pool.headroom_percent, std::string_view(decision.machine(*c).id),
                      c->round);
  });
  return ranked;
}

namespace explain_internal {

inline std::string DescribeAsk(const Decision& decision, const Round& round) {
  const Request& request = *decision.request;
  const std::string_view id = round.surface->id;
  const std::string_view model = round.ask.selector.model;
  if (round.fallback_of != nullptr) {
    return absl::StrCat(round.fallback_of->id,
                        " is confirmed empty on every machine that could run it, so its fallback ",
                        model, " on ", id, " is tried.");
  }
  if (!request.model.empty()) return absl::StrCat("On ", id, ", the request names ", model, ".");
  const SurfacePolicy& policy = (*decision.policy)[*round.surface];
  const Tier tier = TierFor(policy, request);
  std::string who =
      absl::StrCat(kWorkKindNames[static_cast<size_t>(request.work_kind)], " work takes ");
  if (policy.worker_tier != Tier::kNone) who = "worker_tier sends all ordinary work to ";
  if (request.steering) who = "steering takes ";
  return absl::StrCat("On ", id, ", ", who, kTierNames[static_cast<size_t>(tier)], ", which is ",
                      !model.empty()               ? model
                      : policy.model(tier).empty() ? "not set"
                                                   : "excluded",
                      model.empty() ? ", so each machine's default applies." : ".");
}

}  // namespace explain_internal

// The steps in order, one sentence each. It goes through `shown`, some of RankedCandidates().
inline std::vector<std::string> Explain(const Decision& decision,
                                        const std::vector<const Candidate*>& shown) {
  std::vector<std::string> steps;
  for (size_t i = 0; i < decision.rounds.size(); ++i) {
    const Round& round = decision.rounds[i];
    const auto in_round = [&](const Candidate* candidate) { return candidate->round == i; };
    if (round.best == Verdict::kSurfaceAbsent && std::ranges::none_of(shown, in_round)) continue;
    steps.push_back(explain_internal::DescribeAsk(decision, round));
    for (const Candidate* candidate : shown) {
      if (in_round(candidate)) steps.push_back(CandidateReason(decision, *candidate));
    }
    if (round.fallback_of != nullptr || (*decision.policy)[*round.surface].fallbacks.empty())
      continue;
    if (round.best != Verdict::kExhausted) {
      steps.push_back(absl::StrCat("The fallbacks of ", round.surface->id,
                                   " stay closed: its pool is not confirmed empty everywhere."));
    } else if (!decision.request->model.empty() && !decision.request->allow_fallback) {
      steps.emplace_back("A named model is replaced by a fallback only with --allow-fallback.");
    }
  }
  if (decision.chosen == nullptr) {
    steps.push_back(absl::StrCat("So it is refused as ", RefusalCode(decision.refusal), "."));
    return steps;
  }
  const Candidate& chosen = *decision.chosen;
  const Selection& selection = decision.selection(chosen);
  steps.push_back(absl::StrCat(
      "So ", MachineName(decision.machine(chosen)), " runs ", ModelName(selection), " (",
      SourceName(selection.model_source,
                 decision.rounds[chosen.round].owner(selection.model_source)),
      ") on ", decision.surface(chosen).id, "."));
  return steps;
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_EXPLAIN_H_
