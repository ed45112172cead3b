#include "relay/snapshot/line_diff.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace yoke {
namespace {

constexpr int kMaxEdits = 4000;
constexpr int64_t kMaxComparisons = 100'000'000;
constexpr size_t kContextLines = 3;

// The positions of a longest common subsequence, by Myers's greedy algorithm; none past the limits.
std::vector<std::pair<int, int>> CommonSubsequence(const std::vector<int>& a,
                                                   const std::vector<int>& b) {
  const int n = static_cast<int>(a.size()), m = static_cast<int>(b.size());
  // reach[d][i] is how far into `a` a path gets with d edits, of which i are removals.
  std::vector<std::vector<int>> reach;
  const auto by_insertion = [&](int d, int i) {
    return i == 0 || (i < d && reach[d - 1][i - 1] < reach[d - 1][i]);
  };
  const auto start = [&](int d, int i) {
    return d == 0 ? 0 : by_insertion(d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1;
  };
  std::vector<std::pair<int, int>> common;
  int64_t comparisons = 0;
  for (int d = 0; d <= kMaxEdits && comparisons < kMaxComparisons; ++d) {
    reach.emplace_back(d + 1);
    for (int i = 0; i <= d; ++i) {
      int x = start(d, i), y = x + d - 2 * i;
      while (x < n && y < m && a[x] == b[y]) ++x, ++y, ++comparisons;
      reach[d][i] = x;
      if (x < n || y < m) continue;
      for (; d >= 0; --d) {
        for (x = start(d, i); x < reach[d][i]; ++x) common.emplace_back(x, x + d - 2 * i);
        if (!by_insertion(d, i)) --i;
      }
      return common;
    }
  }
  return common;
}

// As git writes a path with unusual bytes.
std::string QuotePath(std::string_view prefix, std::string_view path) {
  std::string text(prefix);
  for (const unsigned char c : path) {
    if (c < ' ' || c > '~') {
      absl::StrAppendFormat(&text, "\\%03o", c);
      continue;
    }
    if (c == '"' || c == '\\') text.push_back('\\');
    text.push_back(static_cast<char>(c));
  }
  return absl::StrContains(text, '\\') ? absl::StrCat("\"", text, "\"") : text;
}

struct PatchLine {
  char mark;
  std::string_view text;
};

std::vector<PatchLine> MarkLines(std::string_view before, std::string_view after) {
  const auto old_lines = SplitLines(before), new_lines = SplitLines(after);
  const std::vector<size_t> origins = MatchLines(old_lines, new_lines);
  std::vector<PatchLine> lines;
  size_t old_at = 0, new_at = 0;
  for (size_t i = 0; i <= origins.size(); ++i) {
    const size_t origin = i < origins.size() ? origins[i] : old_lines.size();
    if (origin == kNewLine) continue;
    while (old_at < origin) lines.push_back({'-', old_lines[old_at++]});
    while (new_at < i) lines.push_back({'+', new_lines[new_at++]});
    if (i < origins.size()) lines.push_back({' ', new_lines[i]});
    ++old_at, ++new_at;
  }
  return lines;
}

std::string FormatRange(size_t lines_before, size_t count) {
  if (count == 1) return absl::StrCat(lines_before + 1);
  return absl::StrCat(lines_before + (count == 0 ? 0 : 1), ",", count);
}

void AppendHunks(const std::vector<PatchLine>& lines, FilePatch& patch) {
  size_t added = 0, removed = 0;
  for (size_t first = 0; first < lines.size(); ++first) {
    if (lines[first].mark == ' ') continue;
    size_t last = first;
    for (size_t i = first; i < lines.size() && i <= last + 2 * kContextLines + 1; ++i) {
      if (lines[i].mark != ' ') last = i;
    }
    const size_t begin = first - std::min(first, kContextLines);
    const size_t end = std::min(lines.size(), last + kContextLines + 1);
    const size_t old_begin = begin - added, new_begin = begin - removed;
    std::string body;
    for (const auto& [mark, text] : std::span(lines).subspan(begin, end - begin)) {
      added += mark == '+' ? 1 : 0;
      removed += mark == '-' ? 1 : 0;
      body.append(1, mark).append(text);
      if (!text.ends_with('\n')) body.append("\n\\ No newline at end of file\n");
    }
    absl::StrAppend(&patch.text, "@@ -", FormatRange(old_begin, end - added - old_begin), " +",
                    FormatRange(new_begin, end - removed - new_begin), " @@\n", body);
    first = last;
  }
  patch.added_lines = added;
  patch.removed_lines = removed;
}

}  // namespace

std::vector<std::string_view> SplitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::vector<size_t> MatchLines(std::span<const std::string_view> before,
                               std::span<const std::string_view> after) {
  std::vector<size_t> origins(after.size(), kNewLine);
  size_t begin = 0, old_end = before.size(), new_end = after.size();
  for (; begin < old_end && begin < new_end && before[begin] == after[begin]; ++begin) {
    origins[begin] = begin;
  }
  while (begin < old_end && begin < new_end && before[old_end - 1] == after[new_end - 1]) {
    origins[--new_end] = --old_end;
  }
  // A line that only one side has cannot be matched, and without those a rewrite is cheap.
  absl::flat_hash_map<std::string_view, int> numbers;
  for (size_t i = begin; i < old_end; ++i) numbers.try_emplace(before[i], numbers.size());
  std::vector<bool> shared(numbers.size());
  std::vector<int> a, b;
  std::vector<size_t> a_lines, b_lines;
  for (size_t i = begin; i < new_end; ++i) {
    const auto number = numbers.find(after[i]);
    if (number == numbers.end()) continue;
    shared[number->second] = true;
    b.push_back(number->second);
    b_lines.push_back(i);
  }
  for (size_t i = begin; i < old_end; ++i) {
    const int number = numbers[before[i]];
    if (!shared[number]) continue;
    a.push_back(number);
    a_lines.push_back(i);
  }
  for (const auto& [x, y] : CommonSubsequence(a, b)) origins[b_lines[y]] = a_lines[x];
  return origins;
}

bool IsBinary(std::string_view content) { return absl::StrContains(content.substr(0, 8000), '\0'); }

FilePatch FormatPatch(const TreeChange& change, std::string_view before, std::string_view after) {
  const uint32_t old_mode = change.before.mode, new_mode = change.after.mode;
  if (old_mode != 0 && new_mode != 0 && old_mode != new_mode &&
      !(IsFileMode(old_mode) && IsFileMode(new_mode))) {
    // Git shows a change of kind as a removal and a creation.
    const FilePatch removal = FormatPatch({change.path, change.before, {}}, before, "");
    const FilePatch creation = FormatPatch({change.path, {}, change.after}, "", after);
    return {removal.text + creation.text, creation.added_lines, removal.removed_lines,
            removal.binary || creation.binary};
  }
  std::string old_name = QuotePath("a/", change.path), new_name = QuotePath("b/", change.path);
  FilePatch patch{absl::StrCat("diff --git ", old_name, " ", new_name, "\n")};
  if (old_mode == 0) {
    absl::StrAppendFormat(&patch.text, "new file mode %o\n", new_mode);
    old_name = "/dev/null";
  } else if (new_mode == 0) {
    absl::StrAppendFormat(&patch.text, "deleted file mode %o\n", old_mode);
    new_name = "/dev/null";
  } else if (old_mode != new_mode) {
    absl::StrAppendFormat(&patch.text, "old mode %o\nnew mode %o\n", old_mode, new_mode);
  }
  if (before == after) return patch;
  patch.binary = IsBinary(before) || IsBinary(after);
  if (patch.binary) {
    absl::StrAppend(&patch.text, "Binary files ", old_name, " and ", new_name, " differ\n");
    return patch;
  }
  const auto end = [](std::string_view name) {
    return absl::StrContains(name, ' ') ? "\t\n" : "\n";
  };
  absl::StrAppend(&patch.text, "--- ", old_name, end(old_name), "+++ ", new_name, end(new_name));
  AppendHunks(MarkLines(before, after), patch);
  return patch;
}

}  // namespace yoke
