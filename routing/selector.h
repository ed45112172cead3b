// Model selectors: reading them from the config and the command line, and writing them as each
// CLI's arguments. Parsing allocates only to refuse.

#ifndef YOKE_ROUTING_SELECTOR_H_
#define YOKE_ROUTING_SELECTOR_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "routing/surface.h"

namespace yoke::routing {

inline constexpr size_t kMaxModelLength = 160;
inline constexpr int32_t kMaxContextTokens = 1'000'000'000;

// The three knobs. Empty or zero is unset. It points into the text that it came from.
struct Selector {
  std::string_view model;
  std::string_view effort;
  int32_t context_tokens = 0;

  bool operator==(const Selector&) const = default;
};

// A refusal named for the harness: "claude_model_invalid".
inline absl::Status SurfaceRefusal(const Surface& surface, std::string_view code,
                                   std::string_view message, std::string_view hint) {
  return Refusal(absl::StrCat(surface.harness, "_", code), message, hint);
}

// A user's text, short and safe enough for a message.
inline std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", absl::CHexEscape(text.substr(0, kMaxModelLength)),
                      text.size() > kMaxModelLength ? "...\"" : "\"");
}

// A letter or digit, then those or any of "._/-". So it can never be taken for a flag.
inline bool IsModelToken(std::string_view text) {
  static constexpr std::array<uint8_t, 256> kAllowed = [] {
    std::array<uint8_t, 256> allowed{};
    for (int c = 'a'; c <= 'z'; ++c) allowed[c] = allowed[c - 'a' + 'A'] = 1;
    for (const unsigned char c : std::string_view("0123456789._/-")) allowed[c] = 1;
    return allowed;
  }();
  if (text.empty() || text.size() > kMaxModelLength || !absl::ascii_isalnum(text[0])) return false;
  uint8_t all = 1;
  for (const unsigned char c : text) all &= kAllowed[c];
  return all != 0;
}

namespace selector_internal {

// `suffix` is in lower case. Unlike Abseil's, this is inlined, and most calls end at one byte.
inline bool HasSuffix(std::string_view text, std::string_view suffix) {
  if (text.size() < suffix.size()) return false;
  for (size_t i = 1; i <= suffix.size(); ++i) {
    if (absl::ascii_tolower(text[text.size() - i]) != suffix[suffix.size() - i]) return false;
  }
  return true;
}

}  // namespace selector_internal

// A token that carries its effort: "grok-4.7-high-fast" is "grok-4.7", "high" and "-fast".
struct Variant {
  std::string_view stem;
  std::string_view effort;  // Empty if it has none.
  std::string_view suffixes;
};

inline Variant SplitVariant(const Surface& surface, std::string_view token) {
  if (!surface.effort_in_token()) return {.stem = token};
  Variant variant = {.stem = token};
  for (const std::string_view suffix : surface.variant_suffixes) {
    if (selector_internal::HasSuffix(variant.stem, suffix)) {
      variant.stem.remove_suffix(suffix.size());
    }
  }
  variant.suffixes = token.substr(variant.stem.size());
  const std::string_view rest = variant.stem;
  for (const std::string_view effort : surface.efforts) {
    if (effort.size() > variant.effort.size() && rest.size() > effort.size() + 1 &&
        rest[rest.size() - effort.size() - 1] == '-' &&
        selector_internal::HasSuffix(rest, effort)) {
      variant.effort = effort;
      variant.stem = rest.substr(0, rest.size() - effort.size() - 1);
    }
  }
  return variant;
}

// Reads a selector in the surface's own form: "claude-opus-4-8[1m]", "cursor-grok-4.6-high".
inline std::optional<Selector> TryParseSelector(const Surface& surface, std::string_view text) {
  Selector selector = {.model = text};
  if (!surface.context_suffix.empty() &&
      selector_internal::HasSuffix(text, surface.context_suffix)) {
    selector.model.remove_suffix(surface.context_suffix.size());
    selector.context_tokens = surface.context_suffix_tokens;
  }
  if (!IsModelToken(selector.model)) return std::nullopt;
  selector.effort = SplitVariant(surface, selector.model).effort;
  return selector;
}

inline absl::StatusOr<Selector> ParseSelector(const Surface& surface, std::string_view text) {
  if (const std::optional<Selector> selector = TryParseSelector(surface, text)) return *selector;
  return SurfaceRefusal(
      surface, "model_invalid", absl::StrCat(Quoted(text), " is not a model of ", surface.id, "."),
      absl::StrCat("Write one of at most ", kMaxModelLength, " letters, digits and ._/-",
                   surface.context_suffix.empty() ? "" : ", perhaps followed by ",
                   surface.context_suffix, "; `yoke launch --list-models` shows them."));
}

// The inverse of ParseSelector().
inline std::string EncodeSelector(const Surface& surface, const Selector& selector) {
  return absl::StrCat(selector.model, selector.context_tokens == surface.context_suffix_tokens
                                          ? surface.context_suffix
                                          : "");
}

// The CLI's arguments for a selection that routing has accepted.
inline std::vector<std::string> SelectorArguments(const Surface& surface,
                                                  const Selector& selector) {
  std::vector<std::string> arguments;
  if (!selector.model.empty()) arguments = {"--model", EncodeSelector(surface, selector)};
  if (!selector.effort.empty() && !surface.effort_in_token()) {
    arguments.emplace_back(surface.effort_flag);
    arguments.push_back(absl::StrCat(surface.effort_prefix, selector.effort));
  }
  return arguments;
}

// "1m", "200K" or "272000", as a positive count of tokens.
inline std::optional<int32_t> TryParseContextWindow(std::string_view text) {
  const char unit = text.empty() ? '\0' : absl::ascii_tolower(text.back());
  const int64_t scale = unit == 'm' ? 1'000'000 : unit == 'k' ? 1'000 : 1;
  if (scale != 1) text.remove_suffix(1);
  int64_t tokens = 0;
  for (const char c : text) {
    if (!absl::ascii_isdigit(c)) return std::nullopt;
    tokens = tokens * 10 + (c - '0') * scale;
    if (tokens > kMaxContextTokens) return std::nullopt;
  }
  if (tokens == 0) return std::nullopt;
  return static_cast<int32_t>(tokens);
}

inline std::string FormatContextWindow(int32_t tokens) {
  if (tokens % 1'000'000 == 0) return absl::StrCat(tokens / 1'000'000, "m");
  if (tokens % 1'000 == 0) return absl::StrCat(tokens / 1'000, "k");
  return absl::StrCat(tokens);
}

// The window that a display label names as a word of its own ("Opus 4.8 1M High"), or zero.
inline int32_t LabelContextWindow(std::string_view label) {
  size_t start = 0;
  for (size_t end = 0; end <= label.size(); ++end) {
    if (end < label.size() && (absl::ascii_isalnum(label[end]) || label[end] == '.')) continue;
    const std::string_view word = label.substr(start, end - start);
    start = end + 1;
    if (word.empty() || !absl::ascii_isalpha(word.back())) continue;
    if (const std::optional<int32_t> tokens = TryParseContextWindow(word)) return *tokens;
  }
  return 0;
}

// A selector without the parts that do not change which model it is, letter case aside.
inline std::string_view BareModel(const Surface& surface, std::string_view text) {
  if (selector_internal::HasSuffix(text, surface.context_suffix)) {
    text.remove_suffix(surface.context_suffix.size());
  }
  if (!surface.optional_prefix.empty() && text.size() > surface.optional_prefix.size() &&
      absl::StartsWithIgnoreCase(text, surface.optional_prefix)) {
    text.remove_prefix(surface.optional_prefix.size());
  }
  return text;
}

inline std::string CanonicalModel(const Surface& surface, std::string_view text) {
  return absl::AsciiStrToLower(BareModel(surface, text));
}

// Without the date of a snapshot: "-20251001".
inline std::string_view Undated(std::string_view model) {
  constexpr size_t kLength = 9;
  if (model.size() <= kLength) return model;
  const std::string_view date = model.substr(model.size() - kLength);
  const bool dated =
      date.starts_with("-20") && date.find_first_not_of("0123456789", 1) == std::string_view::npos;
  return dated ? model.substr(0, model.size() - kLength) : model;
}

// Whether two selectors have one canonical id, or one is a dated snapshot of the other.
inline bool SameModel(const Surface& surface, std::string_view a, std::string_view b) {
  a = BareModel(surface, a);
  b = BareModel(surface, b);
  if (a.size() > b.size()) std::swap(a, b);
  if (a.size() < b.size()) b = Undated(b);
  return a.size() == b.size() && absl::EqualsIgnoreCase(a, b);
}

// Whether the id is that of one of the vendor's own models.
inline bool IsOwnModel(const Surface& surface, std::string_view model) {
  model = BareModel(surface, model);
  for (const std::string_view prefix : surface.model_prefixes) {
    if (absl::StartsWithIgnoreCase(model, prefix)) return true;
  }
  return false;
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_SELECTOR_H_
