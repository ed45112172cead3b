#ifndef YOKE_BASE_SHA256_H_
#define YOKE_BASE_SHA256_H_

#include <string>
#include <string_view>

namespace yoke {

// The digest as lower-case hexadecimal.
std::string Sha256Hex(std::string_view bytes);

}  // namespace yoke

#endif  // YOKE_BASE_SHA256_H_
