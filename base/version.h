#ifndef YOKE_BASE_VERSION_H_
#define YOKE_BASE_VERSION_H_

#include <string_view>

namespace yoke {

inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace yoke

#endif  // YOKE_BASE_VERSION_H_
