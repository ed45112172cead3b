// Random identifiers and secrets, from the kernel's generator.

#ifndef YOKE_BASE_ID_H_
#define YOKE_BASE_ID_H_

#include <cstddef>
#include <string>

namespace yoke {

// A version 4 UUID. Its first characters are random, so short prefixes are unique.
std::string NewUuid();

// `bytes` random bytes as lower-case hexadecimal.
std::string RandomHex(size_t bytes);

}  // namespace yoke

#endif  // YOKE_BASE_ID_H_
