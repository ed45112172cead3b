#include "relay/fleet/route.h"

#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "base/refusal.h"
#include "base/timestamp.h"
#include "relay/fleet/adapter.h"
#include "routing/decision.h"
#include "routing/explain.h"
#include "routing/placement.h"
#include "routing/refusals.h"

namespace yoke {
namespace {

using routing::Candidate;
using routing::Decision;
using routing::Verdict;

std::string_view BillingOf(const Decision& decision, const Candidate& candidate) {
  return routing::kBillingNames[static_cast<size_t>(decision.reading(candidate).billing)];
}

fleet::Pool DescribePool(const Decision& decision, const Candidate& candidate) {
  fleet::Pool pool;
  pool.set_name(routing::PoolName(decision, candidate));
  pool.set_state(routing::kPoolStateNames[static_cast<size_t>(candidate.pool.state)]);
  const routing::Gauge* gauge = candidate.pool.gauge;
  if (gauge == nullptr) return pool;
  const auto rounded = [](double percent) { return std::round(percent * 1000) / 1000; };
  pool.set_remaining_percent(rounded(gauge->remaining_percent));
  pool.set_headroom_percent(rounded(candidate.pool.headroom_percent));
  *pool.mutable_observed_at() = ToTimestamp(absl::FromUnixMillis(gauge->observed_at));
  if (gauge->resets_at != routing::kNever) {
    *pool.mutable_resets_at() = ToTimestamp(absl::FromUnixMillis(gauge->resets_at));
  }
  return pool;
}

fleet::Candidate DescribeCandidate(const Decision& decision, const Candidate& candidate) {
  const routing::Machine& machine = decision.machine(candidate);
  fleet::Candidate message;
  message.set_machine_id(machine.id);
  message.set_machine_name(routing::MachineName(machine));
  message.set_surface(decision.surface(candidate).id);
  if (candidate.verdict >= Verdict::kSelectionRefused) {
    const routing::Selection& selection = decision.selection(candidate);
    message.set_model(selection.selector.model.empty() ? selection.expected_model
                                                       : selection.selector.model);
  }
  if (candidate.verdict > Verdict::kSelectionRefused) {
    *message.mutable_pool() = DescribePool(decision, candidate);
  }
  message.set_verdict(routing::VerdictCode(decision, candidate));
  message.set_reason(routing::CandidateReason(decision, candidate));
  message.set_billing(BillingOf(decision, candidate));
  message.set_live_lanes(machine.live_lanes);
  if (machine.max_lanes) message.set_max_worker_lanes(*machine.max_lanes);
  message.set_fallback(decision.is_fallback(candidate));
  return message;
}

void DescribeChoice(const Decision& decision, fleet::Decision& message) {
  const Candidate& chosen = *decision.chosen;
  const routing::Round& round = decision.rounds[chosen.round];
  const routing::Selection& selection = decision.selection(chosen);
  const auto source = [&](routing::Source from) { return SourceName(from, round.owner(from)); };
  message.set_launchable(true);
  message.set_outcome(decision.is_fallback(chosen) ? "assigned_fallback" : "assigned");
  message.set_machine_id(decision.machine(chosen).id);
  message.set_machine_name(routing::MachineName(decision.machine(chosen)));
  fleet::Selection& out = *message.mutable_selection();
  out.set_surface(round.surface->id);
  out.set_model(selection.selector.model);
  out.set_model_source(source(selection.model_source));
  out.set_reasoning_effort(selection.selector.effort);
  out.set_reasoning_effort_source(source(selection.effort_source));
  if (selection.selector.context_tokens != 0) {
    out.set_context_window(selection.selector.context_tokens);
  }
  out.set_context_window_source(source(selection.context_source));
  out.set_expected_model(selection.expected_model);
  for (std::string& word : SelectorArguments(*round.surface, selection.selector)) {
    message.add_arguments(std::move(word));
  }
  *message.mutable_pool() = DescribePool(decision, chosen);
  message.set_billing(BillingOf(decision, chosen));
  message.set_vendor_account(decision.reading(chosen).vendor_account);
  message.set_placement_reason(routing::CandidateReason(decision, chosen));
}

void DescribeRefusal(const absl::Status& refusal, fleet::Decision& message) {
  message.set_outcome("refused");
  message.mutable_refusal()->set_code(RefusalCode(refusal));
  message.mutable_refusal()->set_message(refusal.message());
  message.mutable_refusal()->set_recovery_hint(RecoveryHint(refusal));
}

}  // namespace

absl::StatusOr<routing::Request> ParseRouteRequest(const fleet::RouteRequest& request) {
  return routing::ParseRequest({.surface = request.surface(),
                                .model = request.model(),
                                .effort = request.reasoning_effort(),
                                .context_window = request.context_window(),
                                .work_kind = request.work_kind(),
                                .steering = request.steering(),
                                .machine = request.machine(),
                                .allow_fallback = request.allow_fallback()});
}

fleet::Decision Route(const routing::Fleet& machines, const fleet::RoutingTable& table,
                      const fleet::RouteRequest& request, const RouteOptions& options) {
  fleet::Decision message;
  *message.mutable_request() = request;
  *message.mutable_decided_at() = ToTimestamp(options.now);
  absl::StatusOr<routing::Request> parsed = ParseRouteRequest(request);
  if (!parsed.ok()) {
    DescribeRefusal(parsed.status(), message);
    return message;
  }
  parsed->project = options.project_id;
  parsed->home_machine = options.home_machine;
  const routing::Policy policy = FromMessage(table);
  const Decision decision = routing::Decide(machines, policy, *parsed, options.now);
  decision.refusal.ok() ? DescribeChoice(decision, message)
                        : DescribeRefusal(decision.refusal, message);
  if (decision.retry_at) *message.mutable_retry_at() = ToTimestamp(*decision.retry_at);

  std::vector<const Candidate*> shown = routing::RankedCandidates(decision);
  if (!options.explain && shown.size() > kShownCandidates) {
    message.set_omitted_candidates(static_cast<int>(shown.size()) - kShownCandidates);
    shown.resize(kShownCandidates);
  }
  for (const Candidate* candidate : shown) {
    *message.add_candidates() = DescribeCandidate(decision, *candidate);
  }
  if (options.explain) {
    for (std::string& step : routing::Explain(decision, shown)) {
      message.add_explanation(std::move(step));
    }
  }
  return message;
}

absl::Status RefusalOf(const fleet::Decision& decision) {
  if (decision.launchable()) return absl::OkStatus();
  const fleet::RouteRefusal& refusal = decision.refusal();
  return Refusal(refusal.code(), refusal.message(), refusal.recovery_hint());
}

}  // namespace yoke
