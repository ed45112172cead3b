// Comparing two texts line by line. Nothing here does I/O.

#ifndef YOKE_RELAY_SNAPSHOT_LINE_DIFF_H_
#define YOKE_RELAY_SNAPSHOT_LINE_DIFF_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relay/snapshot/tree.h"

namespace yoke {

// Each line keeps its newline; the last may have none.
std::vector<std::string_view> SplitLines(std::string_view text);

// For each line of `after`, the line of `before` that it continues, or kNewLine. As many as
// possible are matched, unless thousands were reordered; then only the common ends are.
inline constexpr size_t kNewLine = static_cast<size_t>(-1);
std::vector<size_t> MatchLines(std::span<const std::string_view> before,
                               std::span<const std::string_view> after);

// Git's rule: a zero byte near the start.
bool IsBinary(std::string_view content);

struct FilePatch {
  std::string text;  // As `git diff` prints it. A binary file is only named.
  size_t added_lines = 0;
  size_t removed_lines = 0;
  bool binary = false;
};

// `before` and `after` are the contents of the two versions in `change`.
FilePatch FormatPatch(const TreeChange& change, std::string_view before, std::string_view after);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_LINE_DIFF_H_
