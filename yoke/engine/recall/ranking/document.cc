#include "yoke/engine/recall/ranking/document.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace yoke {
namespace {

static_assert(std::endian::native == std::endian::little, "the stored format is little-endian");

constexpr size_t kEndBytes = size_t{32} << 10;

int WeightOf(SearchField field) {
  switch (field) {
    case SearchField::kTitle:
      return 2 * kMentionWeight;
    case SearchField::kPrompt:
    case SearchField::kFile:
      return kMentionWeight + 1;
    case SearchField::kAnswer:
    case SearchField::kRepository:
      break;
  }
  return kMentionWeight;
}

// Tags of one plain word are left alone: people write <context> and <instructions> themselves.
bool IsInjectedTag(std::string_view name) {
  if (name == "INSTRUCTIONS" || name.starts_with("ide_")) return true;
  if (name.find_first_of("-_") == name.npos) return false;
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"reminder", "context", "instructions", "notification",
                                              "hook", "caveat", "stdout", "stderr"},
      [&](std::string_view ending) { return name.ends_with(ending); });
}

void AddWithoutInjectedBlocks(std::string_view text, std::vector<std::string_view>& parts) {
  constexpr size_t kMaxTagBytes = 40;
  for (size_t open = text.find('<'); open != text.npos; open = text.find('<', open)) {
    const std::string_view rest = text.substr(++open, kMaxTagBytes);
    const std::string_view name = rest.substr(0, rest.find_first_of("> "));
    if (!IsInjectedTag(name)) continue;
    const std::string closing = absl::StrCat("</", name, ">");
    const size_t close = text.find(closing, open);
    if (close == text.npos) break;
    parts.push_back(text.substr(0, open - 1));
    text.remove_prefix(close + closing.size());
    open = 0;
  }
  parts.push_back(text);
}

}  // namespace

std::vector<std::string_view> SearchedParts(const SearchText& text) {
  std::vector<std::string_view> parts;
  if (text.field == SearchField::kPrompt || text.field == SearchField::kTitle) {
    AddWithoutInjectedBlocks(text.text, parts);
  } else {
    parts.push_back(text.text);
  }
  for (size_t i = 0, count = parts.size(); i < count; ++i) {
    const std::string_view part = parts[i];
    if (part.size() <= 2 * kEndBytes) continue;
    parts[i] = Utf8Prefix(part, kEndBytes);
    parts.push_back(part.substr(Utf8Prefix(part, part.size() - kEndBytes).size()));
  }
  return parts;
}

std::string EncodeSearchDocument(std::span<const SearchText> texts) {
  struct Part {
    std::vector<SearchWord> words;
    int weight;
  };
  std::vector<Part> parts;
  size_t word_count = 0;
  for (const SearchText& text : texts) {
    for (const std::string_view part : SearchedParts(text)) {
      parts.push_back({SplitSearchWords(part), WeightOf(text.field)});
      word_count += parts.back().words.size();
    }
  }

  // Terms are hashes already, so they address this table themselves. It holds positions, plus one.
  std::vector<uint32_t> table(std::bit_ceil(2 * word_count + 1));
  std::vector<SearchTerm> terms;
  std::string weights;
  terms.reserve(word_count);
  for (const Part& part : parts) {
    for (const SearchWord& word : part.words) {
      size_t slot = word.term & (table.size() - 1);
      while (table[slot] != 0 && terms[table[slot] - 1] != word.term) {
        slot = (slot + 1) & (table.size() - 1);
      }
      if (table[slot] == 0) {
        terms.push_back(word.term);
        weights.push_back(0);
        table[slot] = terms.size();
      }
      char& weight = weights[table[slot] - 1];
      weight = std::min(static_cast<uint8_t>(weight) + part.weight, 255);
    }
  }
  return absl::StrCat(std::string_view(reinterpret_cast<const char*>(terms.data()),
                                       terms.size() * sizeof(SearchTerm)),
                      weights);
}

}  // namespace yoke
