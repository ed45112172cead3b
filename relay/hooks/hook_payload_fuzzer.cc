#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/json.h"
#include "base/text.h"
#include "relay/hooks/harness_api.h"
#include "relay/hooks/outbox.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  yoke::ReadOutbox(input);
  for (const std::string_view owner : {"", "claude", "codex", "cursor"}) {
    const auto decoded = yoke::DecodeHook(input, "Stop", owner, "");
    if (!decoded.ok() || !*decoded) continue;
    const auto& [harness, event] = **decoded;
    const bool sound = event.session_id.find_first_of("/.") == std::string::npos &&
                       yoke::ValidUtf8(event.tool) == event.tool &&
                       yoke::ParseJson(harness->reply(event, input), "reply").ok();
    if (!sound) std::abort();
  }
  return 0;
}
