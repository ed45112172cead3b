#include "base/text.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "utf8_validity.h"

namespace yoke {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

// The length of the control character that starts valid UTF-8 `text`, or 0.
size_t ControlLength(std::string_view text) {
  const auto byte = [&](size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x20) return text[0] == '\n' || text[0] == '\t' ? 0 : 1;
  if (byte(0) == 0x7F) return 1;
  if (byte(0) == 0xC2) return byte(1) < 0xA0 ? 2 : 0;
  if (byte(0) != 0xE2) return 0;
  const bool embedding = byte(1) == 0x80 && byte(2) >= 0xAA && byte(2) <= 0xAE;
  const bool isolate = byte(1) == 0x81 && byte(2) >= 0xA6 && byte(2) <= 0xA9;
  return embedding || isolate ? 3 : 0;
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(b[j - 1]);
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string ValidUtf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (true) {
    const size_t valid = utf8_range::SpanStructurallyValid(bytes);
    text += bytes.substr(0, valid);
    if (valid == bytes.size()) return text;
    text += kReplacement;
    bytes.remove_prefix(valid + 1);
  }
}

std::string Printable(std::string_view bytes) {
  const std::string valid = ValidUtf8(bytes);
  std::string text;
  text.reserve(valid.size());
  for (std::string_view rest = valid; !rest.empty();) {
    const size_t control = ControlLength(rest);
    if (control == 0) {
      text += rest.front();
    } else if (!rest.starts_with("\r\n")) {
      text += kReplacement;
    }
    rest.remove_prefix(std::max<size_t>(control, 1));
  }
  return text;
}

std::string OneLine(std::string_view bytes) {
  std::string text(bytes);
  std::ranges::replace_if(text, absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&text);
  return Printable(text);
}

std::string_view Utf8Prefix(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && IsContinuation(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

size_t CharacterCount(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsContinuation);
}

std::string Ellipsize(std::string_view text, size_t max_characters) {
  size_t seen = 0;
  size_t last_start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (IsContinuation(text[i])) continue;
    if (seen++ == max_characters) return absl::StrCat(text.substr(0, last_start), "…");
    last_start = i;
  }
  return std::string(text);
}

std::string_view StripByteOrderMark(std::string_view text) {
  return absl::StripPrefix(text, "\xEF\xBB\xBF");
}

std::string ShellQuote(std::string_view word) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-./:@%+,").find(c) != std::string::npos;
  };
  // A leading NAME= would be an assignment; --flag=value is not.
  const auto plain_in_flag = [&](char c) { return plain(c) || (c == '=' && word[0] == '-'); };
  if (!word.empty() && std::ranges::all_of(word, plain_in_flag)) return std::string(word);
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
}

std::string ShellJoin(std::span<const std::string> words) {
  return absl::StrJoin(words, " ",
                       [](std::string* out, const std::string& word) { *out += ShellQuote(word); });
}

std::string_view ClosestWord(std::string_view word, std::span<const std::string_view> candidates) {
  std::string_view closest;
  size_t nearest = std::clamp<size_t>(word.size() / 3, 2, 8) + 1;
  for (const std::string_view candidate : candidates) {
    if (word.size() > candidate.size() + nearest) continue;
    if (const size_t distance = EditDistance(word, candidate); distance < nearest) {
      nearest = distance;
      closest = candidate;
    }
  }
  return closest;
}

}  // namespace yoke
