#include <cstdint>
#include <cstdlib>

#include "base/clock.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto duration = yoke::ParseDuration(text);
  if (duration.ok() && *duration < absl::ZeroDuration()) std::abort();
  yoke::ParseTime(text, absl::UnixEpoch()).IgnoreError();
  return 0;
}
