#include <cstddef>
#include <cstdint>

#include "absl/log/check.h"
#include "relay/harness/claude/probe_answers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto json = yoke::ParseJson({reinterpret_cast<const char*>(data), size}, "input");
  if (!json.ok()) return 0;
  const auto listing = yoke::ClaudeModels(*json);
  for (const auto& entry : listing.models()) CHECK(!entry.model().empty());
  for (const auto& meter : {yoke::ClaudeUsageMeter(*json, absl::UnixEpoch()),
                            yoke::ClaudeEventMeter(*json, absl::UnixEpoch())}) {
    CHECK_EQ(meter.status() == "ok", meter.windows_size() > 0);
    for (const auto& window : meter.windows()) CHECK_GE(window.used_percent(), 0);
  }
  return 0;
}
