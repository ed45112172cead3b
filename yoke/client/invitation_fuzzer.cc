#include <cstdint>
#include <cstdlib>

#include "yoke/client/invitation.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto parsed = yoke::InvitationUrl::Parse({reinterpret_cast<const char*>(data), size});
  if (!parsed.ok()) return 0;
  const auto again = yoke::InvitationUrl::Parse(parsed->ToString());
  if (!again.ok() || again->ToString() != parsed->ToString()) std::abort();
  return 0;
}
