#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/secrets/secrets.h"
#include "nlohmann/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  size_t end = 0;
  for (const yoke::SecretSpan& span : yoke::FindSecrets(text)) {
    if (span.offset < end || span.size == 0 || span.offset + span.size > size) std::abort();
    end = span.offset + span.size;
  }
  if (nlohmann::json::accept(text) && !nlohmann::json::accept(yoke::MaskSecrets(text))) {
    std::abort();
  }
  yoke::WhyFileLooksSecret(text, text);
  return 0;
}
