#include "relay/guard/words.h"

#include <algorithm>
#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace yoke {
namespace {

constexpr size_t kMaxCommandBytes = 16 << 10;

absl::Status NotLiteral(std::string_view what) {
  return absl::PermissionDeniedError(absl::StrCat("it is not one plain command: it has ", what));
}

std::string_view Meaning(char c) {
  if (absl::StrContains(";&|\n", c)) return "a chain or a pipe";
  if (absl::StrContains("<>", c)) return "a redirection";
  if (absl::StrContains("$`", c)) return "a substitution";
  if (absl::StrContains("*?[]{}~", c)) return "an unquoted wildcard";
  return "shell syntax";
}

// A leading "=" expands in zsh, and so does a "~" that follows "=" or ":" in bash.
bool IsPlain(char c, char previous, bool starts_word) {
  if (c == '=') return !starts_word;
  if (c == '~') return !starts_word && absl::ascii_isalnum(previous);
  return absl::ascii_isalnum(c) || absl::StrContains("-_./:,+@%", c) || !absl::ascii_isascii(c);
}

bool IsLiteralInDoubleQuotes(std::string_view text) {
  return text.find_first_of("$`") == std::string_view::npos && !text.ends_with('\\') &&
         !absl::StrContains(text, "\\\\") && !absl::StrContains(text, "\\!");
}

}  // namespace

absl::StatusOr<std::vector<std::string>> LiteralWords(std::string_view command) {
  if (command.size() > kMaxCommandBytes) return NotLiteral("more than 16 KiB");
  command = absl::StripSuffix(absl::StripSuffix(command, "\n"), " 2>&1");
  if (const auto control = std::ranges::find_if(command, absl::ascii_iscntrl);
      control != command.end()) {
    return NotLiteral(*control == '\n' ? "several lines" : "a control character");
  }
  std::vector<std::string> words;
  bool starts_word = true;
  for (size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (c == ' ') {
      starts_word = true;
      continue;
    }
    if (starts_word) words.emplace_back();
    if (c == '\'' || c == '"') {
      const size_t end = command.find(c, at + 1);
      if (end == std::string_view::npos) return NotLiteral("an open quote");
      const std::string_view quoted = command.substr(at + 1, end - at - 1);
      if (c == '"' && !IsLiteralInDoubleQuotes(quoted)) {
        return NotLiteral("a substitution or an escape in double quotes");
      }
      words.back().append(quoted);
      at = end;
    } else if (IsPlain(c, starts_word ? ' ' : command[at - 1], starts_word)) {
      words.back().push_back(c);
    } else {
      return NotLiteral(Meaning(c));
    }
    starts_word = false;
  }
  if (words.empty()) return NotLiteral("no words");
  return words;
}

}  // namespace yoke
