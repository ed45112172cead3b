#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/text.h"
#include "yoke/engine/recall/ranking/ranking.h"

// Whatever the bytes, a text is found by its own words, and the reason can be printed.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const yoke::SearchText texts[] = {{yoke::SearchField::kPrompt, text},
                                    {yoke::SearchField::kAnswer, text}};
  const std::string_view query = text.substr(0, 200);
  const std::string document = yoke::EncodeSearchDocument(texts);
  yoke::SessionRanker ranker(yoke::ParseSearchQuery(query));
  ranker.Add({1}, 1, yoke::SearchDocument(document));
  ranker.Add({2}, 1, yoke::SearchDocument(text));
  const auto best = ranker.Order();
  if (query == text && best.empty() != yoke::SplitSearchWords(text).empty()) std::abort();
  for (const yoke::SearchWord& word : yoke::SplitSearchWords(query)) {
    const std::string excerpt = yoke::FindSearchTerm(word.term, texts).excerpt;
    if (yoke::Printable(excerpt) != excerpt) std::abort();
  }
  return 0;
}
