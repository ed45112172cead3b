#include "relay/hooks/managed_block.h"

#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

std::string_view LineEnd(std::string_view text) {
  return absl::StrContains(text, "\r\n") ? "\r\n" : "\n";
}

}  // namespace

absl::StatusOr<std::optional<ManagedBlock>> FindManagedBlock(std::string_view text,
                                                             std::string_view name) {
  ManagedBlock block;
  std::string markers;  // In order, "b" or "e" for each.
  size_t body = 0;
  size_t fenced_until = 0;
  for (const std::string_view line : absl::StrSplit(StripByteOrderMark(text), '\n')) {
    const size_t start = line.data() - text.data();
    const size_t next = std::min(start + line.size() + 1, text.size());
    const std::string_view words = absl::StripAsciiWhitespace(line);
    if (start < fenced_until) continue;
    if (line.starts_with("```") && markers != "b") {
      // A fence that is never closed hides nothing.
      const size_t close = text.find("\n```", start);
      if (close != std::string_view::npos) fenced_until = close + 2;
    } else if (words == kBlockBegin) {
      markers += 'b';
      block.begin = start;
      body = next;
    } else if (words == kBlockEnd) {
      markers += 'e';
      block.end = next;
      block.body = text.substr(body, start - body);
    }
  }
  if (markers.empty()) return std::nullopt;
  if (markers == "be") return block;
  return Refusal("managed_block_damaged",
                 absl::StrCat("Yoke's markers in ", name, " do not form one pair."),
                 absl::StrCat("Leave one `", kBlockBegin, "` followed by one `", kBlockEnd,
                              "`, or neither; then run this again."));
}

std::string WithManagedBlock(std::string_view text, const std::optional<ManagedBlock>& block,
                             std::string_view body) {
  const std::string_view line_end = LineEnd(text);
  const std::string lines = absl::StrReplaceAll(
      absl::StrCat(kBlockBegin, "\n", body, kBlockEnd, "\n"), {{"\n", line_end}});
  if (block) return absl::StrCat(text.substr(0, block->begin), lines, text.substr(block->end));
  return absl::StrCat(text, text.empty() ? "" : line_end, lines);
}

std::string WithoutManagedBlock(std::string_view text, const ManagedBlock& block) {
  std::string_view before = text.substr(0, block.begin);
  const std::string_view after = text.substr(block.end);
  const std::string_view line_end = LineEnd(text.substr(block.begin, block.end - block.begin));
  if (after.empty() || before.ends_with(absl::StrCat(line_end, line_end))) {
    absl::ConsumeSuffix(&before, line_end);
  }
  return absl::StrCat(before, after);
}

}  // namespace yoke
