#include "relay/harness/cursor/probe_answers.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/escapes/escapes.h"
#include "base/text.h"
#include "relay/heartbeat/agent_probe.h"

namespace yoke {
namespace {

bool IsModelCharacter(char c) { return absl::ascii_isalnum(c) || absl::StrContains("._/-", c); }

// Removes each trailing "(current)", "(default)" or "(current, default)", and returns them.
std::string TakeMarks(std::string_view& row) {
  std::string marks;
  for (const std::string_view mark :
       {" (current, default)", " (default, current)", " (default)", " (current)", " (default)"}) {
    if (absl::ConsumeSuffix(&row, mark)) marks += mark;
  }
  return marks;
}

}  // namespace

fleet::ModelListing CursorModels(std::string_view output) {
  fleet::ModelListing listing;
  std::string chosen;
  bool in_table = false;
  for (const std::string_view raw :
       absl::StrSplit(StripByteOrderMark(output), absl::ByAnyChar("\r\n"))) {
    const std::string line = OneLine(absl::StrReplaceAll(StripEscapes(raw), {{"\u200b", ""}}));
    if (line.starts_with("Tip:")) break;
    in_table = in_table || absl::StartsWithIgnoreCase(line, "Available models");
    std::string_view row = line;
    const std::string marks = TakeMarks(row);
    row = absl::StripSuffix(row, " -");
    const std::pair<std::string_view, std::string_view> cells =
        absl::StrSplit(row, absl::MaxSplits(" - ", 1));
    // Before the heading, a lone word is some message rather than a model without a label.
    if (!std::ranges::all_of(cells.first, IsModelCharacter) ||
        (cells.second.empty() && !in_table) ||
        AddListedModel(listing, cells.first, cells.second) == nullptr) {
      continue;
    }
    // With no --model, the current one runs.
    if (absl::StrContains(marks, "current") || (!marks.empty() && chosen.empty()))
      chosen = cells.first;
  }
  MarkDefaultModel(listing, chosen);
  return listing;
}

}  // namespace yoke
