// From text to the terms that are indexed and searched for. Thread-safe.

#ifndef YOKE_ENGINE_RECALL_RANKING_TERMS_H_
#define YOKE_ENGINE_RECALL_RANKING_TERMS_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace yoke {

// The hash of a word's stem: "Refunds" and "refunded" are one term. Terms are stored, so a change
// here means that every index must be rebuilt.
using SearchTerm = uint32_t;
inline constexpr SearchTerm kNoSearchTerm = 0;

struct SearchWord {
  SearchTerm term = kNoSearchTerm;
  bool compound = false;  // It joins words that are also listed: "WebSocket", "sign in".
  std::string_view text;  // Points into the text that was split.
};

// The words of any bytes, in order. Identifiers and paths are split into their parts, scripts
// without spaces into pairs of characters, and words such as "the" are left out.
std::vector<SearchWord> SplitSearchWords(std::string_view text);

// The term of one ASCII word, or kNoSearchTerm if it is one of those left out.
SearchTerm SearchTermOf(std::string_view word);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_RANKING_TERMS_H_
