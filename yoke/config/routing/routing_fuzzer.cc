// Every fault has a path and a fix, and every model of an accepted config can be read.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "routing/policy.h"
#include "yoke/config/keys.h"
#include "yoke/config/routing/routing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto document = yoke::ParseJson({reinterpret_cast<const char*>(data), size}, "config");
  if (!document.ok()) return 0;
  const yoke::ConfigFaults faults = yoke::ValidateConfig(*document);
  for (const yoke::ConfigFault& fault : faults.all()) {
    if (!fault.path.starts_with('$') || fault.hint.empty()) std::abort();
  }
  if (!faults.all().empty()) return 0;
  const yoke::fleet::RoutingTable table = yoke::RoutingTableOf(*document);
  for (const yoke::fleet::SurfaceRouting& entry : table.surfaces()) {
    const yoke::routing::Surface& surface = *yoke::routing::FindSurface(entry.surface());
    for (const std::string& model : entry.fallbacks()) {
      if (!ParseFallback(surface, model).ok()) std::abort();
    }
    if (!entry.tier1().empty() && !TryParseSelector(surface, entry.tier1())) std::abort();
  }
  return 0;
}
