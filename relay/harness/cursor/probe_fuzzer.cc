#include <cstddef>
#include <cstdint>

#include "absl/log/check.h"
#include "base/text.h"
#include "relay/harness/cursor/probe_answers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto listing = yoke::CursorModels({reinterpret_cast<const char*>(data), size});
  int defaults = 0;
  for (const auto& entry : listing.models()) {
    CHECK(!entry.model().empty() && !entry.model().starts_with('-'));
    CHECK_EQ(entry.description(), yoke::Printable(entry.description()));
    defaults += entry.is_default() ? 1 : 0;
  }
  CHECK_LE(defaults, 1);
  return 0;
}
