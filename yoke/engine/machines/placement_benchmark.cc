// launches.preview on a store of 1,000 machines that keep sending heartbeats.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/id.h"
#include "base/refusal.h"
#include "relay/fleet/adapter.h"
#include "routing/sample_fleet.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/engine/universe.h"

namespace yoke {
namespace {

constexpr int kPreviews = 200;
constexpr int kHeartbeatsBetween = 17;  // As many as 1,000 machines send in a second.

absl::Status Measure(const std::string& directory) {
  ABSL_RETURN_IF_ERROR(MakeDirectories(directory));
  Universe universe(NewSqliteDriver(directory), {.clock = [] { return routing::kSampleNow; }});
  routing::FleetSampler random(std::strtoul(GetEnv("YOKE_SEED").c_str(), nullptr, 10));
  const std::vector<routing::Machine> machines = random.Machines(1000, 275);
  const std::string account = NewUuid();
  const auto beat = [&](const routing::Machine& machine) {
    api::HeartbeatRequest request;
    *request.mutable_heartbeat() = ToMessage(machine).heartbeat();
    api::HeartbeatReply reply;
    return universe.Dispatch({account, machine.id}, "machines.heartbeat", request, reply);
  };
  for (const routing::Machine& machine : machines) ABSL_RETURN_IF_ERROR(beat(machine));

  api::PreviewRequest request;
  *request.mutable_route()->mutable_routing() = ToMessage(routing::SamplePolicy());
  std::vector<double> milliseconds;
  for (int i = 0; i <= kPreviews; ++i) {
    for (int j = 0; j < kHeartbeatsBetween; ++j) {
      ABSL_RETURN_IF_ERROR(beat(machines[random.Below(machines.size())]));
    }
    fleet::Decision decision;
    const absl::Time start = absl::Now();
    ABSL_RETURN_IF_ERROR(
        universe.Dispatch({account, "caller"}, "launches.preview", request, decision));
    milliseconds.push_back(absl::ToDoubleMilliseconds(absl::Now() - start));
    if (!decision.launchable()) return absl::InternalError(decision.refusal().message());
  }
  std::sort(milliseconds.begin() + 1, milliseconds.end());
  const double p99 = milliseconds[1 + kPreviews * 99 / 100];
  absl::PrintF(
      "| Preview in the engine, 1,000 machines | median %.1f ms, p99 %.1f ms; the first %.0f ms "
      "| p99 under 50 ms | %s |\n",
      milliseconds[kPreviews / 2], p99, milliseconds[0], p99 < 50 ? "met" : "MISSED");
  return absl::OkStatus();
}

}  // namespace
}  // namespace yoke

int main() {
  const std::string directory = "/var/tmp/yoke-bench-" + yoke::RandomHex(4);
  absl::Status status = yoke::Measure(directory);
  status.Update(yoke::RemoveTree(directory));
  if (!status.ok()) absl::FPrintF(stderr, "%s", yoke::FormatRefusal(status));
  return yoke::ExitCode(status);
}
