#include "yoke/engine/recall/ranking/query.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "yoke/engine/recall/ranking/thesaurus.h"

namespace yoke {
namespace {

constexpr float kJoined = 0.9;
constexpr float kRespelled = 0.6;
constexpr float kDerived = 0.7;
constexpr float kRelated = 0.65;
constexpr float kShortened = 0.4;
constexpr float kVague = 0.35;

bool IsPlain(std::string_view word) { return std::ranges::all_of(word, absl::ascii_isalpha); }

void AddReading(SearchConcept& to, SearchTerm term, float closeness, bool respelled = false) {
  if (term == kNoSearchTerm) return;
  const auto known = std::ranges::find(to.readings, term, &SearchConcept::Reading::term);
  if (known == to.readings.end()) {
    to.readings.push_back({term, closeness, respelled});
  } else if (!respelled) {
    known->closeness = std::max(known->closeness, closeness);
  }
}

void AddWithRelated(SearchConcept& to, SearchTerm term, float closeness) {
  AddReading(to, term, closeness);
  for (const SearchTerm related : RelatedSearchTerms(term)) {
    AddReading(to, related, closeness * kRelated);
  }
}

// What stemming misses: "parser" and "parsing", "autoscaling" and "scale", "repo" and "repository".
void AddDerivedWords(SearchConcept& to, std::string_view word) {
  std::string_view root = word;
  for (const std::string_view suffix : {"ers", "er", "ors", "or", "ing", "ed", "es", "e", "s"}) {
    if (word.size() >= suffix.size() + 4 && word.ends_with(suffix)) {
      root.remove_suffix(suffix.size());
      break;
    }
  }
  if (root.size() >= 4) {
    for (const std::string_view suffix : {"er", "or", "ing"}) {
      AddReading(to, SearchTermOf(absl::StrCat(root, suffix)), kDerived);
    }
  }
  // The halves of a compound, or an abbreviation.
  for (size_t size = 5; size + 3 <= word.size(); ++size) {
    AddReading(to, SearchTermOf(word.substr(0, size)), kShortened);
    AddReading(to, SearchTermOf(word.substr(word.size() - size)), kShortened);
  }
}

// A letter too many, two letters swapped, or a vowel or doubled letter wrong or missing.
void AddRespellings(SearchConcept& to, const std::string& word) {
  if (word.size() < 6 || word.size() > 16) return;
  const auto add = [&](std::string_view other) {
    AddReading(to, SearchTermOf(other), kRespelled, true);
  };
  constexpr std::string_view kVowels = "aeiou";
  for (size_t i = 1; i < word.size(); ++i) {
    add(std::string(word).erase(i, 1));
    add(std::string(word).insert(i, 1, word[i]));
    std::string swapped = word;
    std::swap(swapped[i - 1], swapped[i]);
    add(swapped);
    for (const char vowel : kVowels) {
      add(std::string(word).insert(i, 1, vowel));
      if (kVowels.find(word[i]) != kVowels.npos) add(std::string(word).replace(i, 1, 1, vowel));
    }
  }
}

}  // namespace

std::vector<SearchConcept> ParseSearchQuery(std::string_view text) {
  std::vector<SearchConcept> concepts;
  for (const SearchWord& word : SplitSearchWords(text)) {
    if (std::ranges::any_of(concepts, [&](const SearchConcept& known) {
          return known.readings[0].term == word.term;
        })) {
      continue;
    }
    SearchConcept next{.word = absl::AsciiStrToLower(word.text)};
    if (IsVagueSearchTerm(word.term)) next.importance = kVague;
    AddWithRelated(next, word.term, 1);
    if (!word.compound && IsPlain(next.word)) {
      AddDerivedWords(next, next.word);
      if (!concepts.empty() && IsPlain(concepts.back().word)) {  // "web hook" for "webhook".
        const SearchTerm joined = SearchTermOf(absl::StrCat(concepts.back().word, next.word));
        AddReading(concepts.back(), joined, kJoined);
        AddReading(next, joined, kJoined);
      }
    }
    concepts.push_back(std::move(next));
  }
  for (SearchConcept& each : concepts) {
    if (IsPlain(each.word)) AddRespellings(each, each.word);
  }
  return concepts;
}

}  // namespace yoke
