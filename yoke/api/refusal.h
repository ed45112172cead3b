// A refusal as bytes, for the daemon's socket and the binary form of the HTTPS API.

#ifndef YOKE_API_REFUSAL_H_
#define YOKE_API_REFUSAL_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/refusal.h"

namespace yoke {

// The kind, the code, the hint and the message, with a NUL between each.
inline std::string SerializeRefusal(const absl::Status& refusal) {
  constexpr std::string_view kNul("\0", 1);
  return absl::StrCat(refusal.raw_code(), kNul, RefusalCode(refusal), kNul, RecoveryHint(refusal),
                      kNul, refusal.message());
}

// Never OK.
inline absl::Status ParseRefusal(std::string_view bytes) {
  const std::vector<std::string_view> parts = absl::StrSplit(bytes, absl::MaxSplits('\0', 3));
  int kind = 0;
  if (parts.size() != 4 || !absl::SimpleAtoi(parts[0], &kind) || kind <= 0 || kind > 16) {
    return absl::InternalError("The answer was a refusal that cannot be read.");
  }
  return Refusal(parts[1], parts[3], parts[2], static_cast<absl::StatusCode>(kind));
}

}  // namespace yoke

#endif  // YOKE_API_REFUSAL_H_
