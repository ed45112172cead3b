#include "base/id.h"

#include <unistd.h>

#include <cstdlib>

#include "absl/strings/escaping.h"

namespace yoke {

std::string RandomHex(size_t bytes) {
  std::string random(bytes, '\0');
  if (getentropy(random.data(), bytes) != 0) std::abort();  // A guessable token is worse.
  return absl::BytesToHexString(random);
}

std::string NewUuid() {
  std::string uuid = RandomHex(16);
  uuid[12] = '4';
  uuid[16] = "89ab"[uuid[16] % 4];
  for (const size_t at : {20, 16, 12, 8}) uuid.insert(at, "-");
  return uuid;
}

}  // namespace yoke
