#include <cstdint>
#include <cstdlib>

#include "base/repository.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string remote = yoke::NormalizeRemote({reinterpret_cast<const char*>(data), size});
  if (remote.find('@') != std::string::npos) std::abort();  // Credentials never survive.
  return 0;
}
