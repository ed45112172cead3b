// Turning bytes into text that is safe to show, quote or cut.

#ifndef YOKE_BASE_TEXT_H_
#define YOKE_BASE_TEXT_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace yoke {

// Replaces each byte that is not part of valid UTF-8 with U+FFFD.
std::string ValidUtf8(std::string_view bytes);

// Valid UTF-8 that cannot drive a terminal: control characters other than newline and tab, and
// those that reorder text, become U+FFFD. The carriage return of a CRLF is dropped.
std::string Printable(std::string_view bytes);

// Printable(), with each run of white space turned into one space and none at the ends.
std::string OneLine(std::string_view bytes);

// At most `max_bytes` of `text`, never cut inside a character.
std::string_view Utf8Prefix(std::string_view text, size_t max_bytes);

// The number of characters in valid UTF-8.
size_t CharacterCount(std::string_view text);

// At most `max_characters` of valid UTF-8, the last being an ellipsis if any were cut.
std::string Ellipsize(std::string_view text, size_t max_characters);

std::string_view StripByteOrderMark(std::string_view text);

// One word, or a command, that a POSIX shell reads back unchanged.
std::string ShellQuote(std::string_view word);
std::string ShellJoin(std::span<const std::string> words);

// The candidate that `word` is most likely a misspelling of, or empty if none is near.
std::string_view ClosestWord(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace yoke

#endif  // YOKE_BASE_TEXT_H_
