// Removing the sequences with which programs colour and move about a terminal.

#ifndef YOKE_BASE_ESCAPES_ESCAPES_H_
#define YOKE_BASE_ESCAPES_ESCAPES_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace yoke {

// The length of the sequence at the start of `text`, whose first byte is ESC. One that is cut short
// ends where it stops making sense, and never takes a line end with it.
inline size_t EscapeLength(std::string_view text) {
  size_t i = 1;
  const auto between = [&](char low, char high) {
    return i < text.size() && text[i] >= low && text[i] <= high;
  };
  if (between(']', ']')) {  // A title or a link, up to BEL or the ESC of "ESC \".
    while (i < text.size() && text[i] != '\a' && text[i] != '\x1b' && text[i] != '\n' &&
           text[i] != '\r')
      ++i;
    return between('\a', '\a') ? i + 1 : i;
  }
  const bool control = between('[', '[');
  if (control) ++i;
  while (between(' ', control ? '?' : '/')) ++i;
  return between('0', '~') ? i + 1 : i;
}

// Replaces the contents of `plain`.
inline void StripEscapes(std::string_view text, std::string& plain) {
  plain.clear();
  while (!text.empty()) {
    const size_t escape = std::min(text.find('\x1b'), text.size());
    plain.append(text.substr(0, escape));
    text.remove_prefix(escape);
    if (!text.empty()) text.remove_prefix(EscapeLength(text));
  }
}

inline std::string StripEscapes(std::string_view text) {
  std::string plain;
  StripEscapes(text, plain);
  return plain;
}

}  // namespace yoke

#endif  // YOKE_BASE_ESCAPES_ESCAPES_H_
