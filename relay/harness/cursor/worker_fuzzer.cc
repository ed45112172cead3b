#include <cstddef>
#include <cstdint>

#include "relay/launcher/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  yoke::FuzzWorkerReader("cursor-cli", {reinterpret_cast<const char*>(data), size});
  return 0;
}
