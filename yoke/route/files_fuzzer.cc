// A fleet file or a trace that is accepted can be routed with.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "relay/fleet/adapter.h"
#include "relay/fleet/route.h"
#include "routing/fleet.h"
#include "yoke/route/files.h"
#include "yoke/route/replay.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto list = yoke::ParseFleetFile(text, "fleet"); list.ok()) {
    std::vector<yoke::routing::Machine> machines;
    for (const auto& machine : list->machines()) machines.push_back(yoke::FromMessage(machine));
    const auto decision =
        yoke::Route(yoke::routing::Fleet(std::move(machines)), {}, {},
                    {.now = yoke::FromTimestamp(list->listed_at()), .explain = true});
    if (decision.launchable() != decision.refusal().recovery_hint().empty()) std::abort();
  }
  if (const auto trace = yoke::ParseTraceFile(text, "trace"); trace.ok()) yoke::Replay(*trace, {});
  return 0;
}
