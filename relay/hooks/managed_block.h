// Yoke's part of a Markdown file that is otherwise the user's.

#ifndef YOKE_RELAY_HOOKS_MANAGED_BLOCK_H_
#define YOKE_RELAY_HOOKS_MANAGED_BLOCK_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace yoke {

// Each counts only on a line of its own, outside fenced code.
inline constexpr std::string_view kBlockBegin = "<!-- yoke:begin -->";
inline constexpr std::string_view kBlockEnd = "<!-- yoke:end -->";

struct ManagedBlock {
  size_t begin = 0;       // Of the first marker's line.
  size_t end = 0;         // Past the last marker's line.
  std::string_view body;  // The lines between them.
};

// Refuses with `managed_block_damaged` unless the markers are absent or form one pair. `name` is
// for errors.
absl::StatusOr<std::optional<ManagedBlock>> FindManagedBlock(std::string_view text,
                                                             std::string_view name);

// `text` with `body` in place of `block`, or appended, in the line ends that `text` uses.
std::string WithManagedBlock(std::string_view text, const std::optional<ManagedBlock>& block,
                             std::string_view body);

// Undoes the appending of a block, byte for byte.
std::string WithoutManagedBlock(std::string_view text, const ManagedBlock& block);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_MANAGED_BLOCK_H_
