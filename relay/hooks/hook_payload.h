// The small facts in the JSON object that an agent passes to a hook.

#ifndef YOKE_RELAY_HOOKS_HOOK_PAYLOAD_H_
#define YOKE_RELAY_HOOKS_HOOK_PAYLOAD_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace yoke {

// Holds the strings, integers and booleans of the top two levels, by path: "cwd", "effort.level",
// and "workspace_roots.0" for the first element of an array. What tools took and gave is skipped
// unread, as is any string longer than kMaxTextBytes.
class HookPayload {
 public:
  static constexpr size_t kMaxTextBytes = 4096;

  // Invalid UTF-8 and lone surrogates read as U+FFFD. Refuses with `hook_payload_invalid`.
  static absl::StatusOr<HookPayload> Parse(std::string_view json);

  // Empty, zero or false when absent.
  std::string_view Text(std::string_view path) const;
  int64_t Number(std::string_view path) const;
  bool Flag(std::string_view path) const { return Text(path) == "true"; }

 private:
  std::vector<std::pair<std::string, std::string>> values_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_HOOK_PAYLOAD_H_
