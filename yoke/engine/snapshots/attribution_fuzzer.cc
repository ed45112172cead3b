#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "yoke/engine/snapshots/attribution.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  yoke::TurnAuthorship authorship;
  authorship.AddCommand(text, "/shop");
  authorship.Wrote(text.substr(0, 100));
  if (authorship.Wrote("named nowhere") && text.find("named") == std::string_view::npos)
    std::abort();
  return 0;
}
