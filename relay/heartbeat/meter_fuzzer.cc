#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/log/check.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/meter.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::string version = yoke::FindVersion(text);
  CHECK(!yoke::IsOlderVersion(version, version));
  const auto meter = yoke::ParseMeterCommandOutput(text, absl::UnixEpoch());
  if (!meter.ok()) return 0;
  CHECK(meter->status() == "ok" && meter->windows_size() <= yoke::kMaxMeterWindows);
  for (const auto& window : meter->windows()) {
    CHECK(window.used_percent() >= 0 && !window.scope().empty());
  }
  return 0;
}
