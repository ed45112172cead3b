// What the index keeps of one turn, or of a session's title: its terms, and how much each weighs.

#ifndef YOKE_ENGINE_RECALL_RANKING_DOCUMENT_H_
#define YOKE_ENGINE_RECALL_RANKING_DOCUMENT_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/engine/recall/ranking/terms.h"

namespace yoke {

enum class SearchField { kTitle, kPrompt, kFile, kAnswer, kRepository };

struct SearchText {
  SearchField field;
  std::string_view text;
};

// The weight of one mention in a final message. Other fields weigh more.
inline constexpr int kMentionWeight = 2;

// The parts of a text that are searched: not the blocks that a tool wrapped around a prompt
// (<system-reminder>...), and of a very long text only the two ends.
std::vector<std::string_view> SearchedParts(const SearchText& text);

// N little-endian 32-bit terms, then their N weights, a byte each.
std::string EncodeSearchDocument(std::span<const SearchText> texts);

// Reads what EncodeSearchDocument() wrote; safe on any bytes.
class SearchDocument {
 public:
  explicit SearchDocument(std::string_view bytes)
      : bytes_(bytes.data()), size_(bytes.size() / (sizeof(SearchTerm) + 1)) {}

  size_t size() const { return size_; }
  SearchTerm term(size_t i) const {
    SearchTerm term;
    std::memcpy(&term, bytes_ + i * sizeof term, sizeof term);
    return term;
  }
  uint8_t weight(size_t i) const { return bytes_[size_ * sizeof(SearchTerm) + i]; }

 private:
  const char* bytes_;
  size_t size_;
};

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_RANKING_DOCUMENT_H_
