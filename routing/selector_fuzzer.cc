#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "routing/policy.h"
#include "routing/request.h"
#include "routing/selector.h"
#include "routing/surface.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace routing = yoke::routing;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const routing::Surface& surface : routing::kSurfaces) {
    ParseFallback(surface, text).IgnoreError();
    const auto selector = ParseSelector(surface, text);
    if (!selector.ok()) continue;
    const std::string encoded = EncodeSelector(surface, *selector);
    if (encoded.starts_with('-') || TryParseSelector(surface, encoded) != *selector) std::abort();
    if (!SameModel(surface, text, selector->model)) std::abort();
  }
  if (const auto tokens = routing::TryParseContextWindow(text)) {
    if (routing::TryParseContextWindow(routing::FormatContextWindow(*tokens)) != tokens)
      std::abort();
  }
  if (routing::LabelContextWindow(text) < 0) std::abort();
  routing::ParseRequest({.model = text, .effort = text, .context_window = text}).IgnoreError();
  return 0;
}
