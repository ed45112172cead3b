#include <cstddef>
#include <cstdint>
#include <string_view>

#include "relay/harness/codex/hooks_trust.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  yoke::ReadCodexSettings({reinterpret_cast<const char*>(data), size});
  return 0;
}
