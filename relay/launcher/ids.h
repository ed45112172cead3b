// The ids of launches, runs and conversations.

#ifndef YOKE_RELAY_LAUNCHER_IDS_H_
#define YOKE_RELAY_LAUNCHER_IDS_H_

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"

namespace yoke {

// Whether `id` can stand in a path and on a command line as it is.
inline bool IsPlainId(std::string_view id) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  return !id.empty() && id.size() <= 128 && absl::ascii_isalnum(id[0]) &&
         std::ranges::all_of(id, plain);
}

// The start of a launch's id, which commands accept in its place.
inline std::string_view ShortLaunchId(std::string_view id) { return id.substr(0, 8); }

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_IDS_H_
