// Links only routing/: places a piece of work on the machine with more quota left.

#include <iostream>
#include <vector>

#include "absl/time/clock.h"
#include "routing/placement.h"

namespace routing = yoke::routing;

routing::Machine MachineThatUsed(const char* id, double percent, absl::Time now) {
  const routing::Meter meter = {.status = routing::Availability::kOk,
                                .observed_at = now,
                                .windows = {{"all", 300, percent, now + absl::Hours(2)}}};
  return {.id = id,
          .surfaces = {{.surface = "codex-cli",
                        .version = "0.177.4",
                        .sign_in = routing::SignIn::kSignedIn,
                        .billing = routing::Billing::kPlan,
                        .meter = meter}}};
}

int main() {
  const absl::Time now = absl::Now();
  const std::vector machines = {MachineThatUsed("busy", 90, now), MachineThatUsed("idle", 10, now)};
  const routing::Fleet fleet(machines);
  const routing::Policy policy;
  const routing::Request request = routing::ParseRequest({.surface = "codex-cli"}).value();
  const routing::Decision decision = routing::Decide(fleet, policy, request, now);
  if (decision.chosen == nullptr) {
    std::cerr << yoke::FormatRefusal(decision.refusal);
    return 1;
  }
  std::cout << decision.machine(*decision.chosen).id << "\n";
  return 0;
}
