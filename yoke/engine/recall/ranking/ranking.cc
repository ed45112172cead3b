#include "yoke/engine/recall/ranking/ranking.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace yoke {
namespace {

constexpr double kSaturation = 0.9;    // BM25's k1.
constexpr double kLengthEffect = 0.6;  // BM25's b.
constexpr double kAnywhereShare = 0.35;
constexpr double kSecondReadingShare = 0.3;
// What a turn keeps of its score when it has almost none of the query's words.
constexpr double kPartialFloor = 0.5;
// What the query as a phrase adds, however much else the prompt says.
constexpr double kPhraseShare = 0.15;

std::string Excerpt(std::string_view text, std::string_view word) {
  constexpr size_t kBefore = 40;
  constexpr size_t kCharacters = 100;
  const size_t at = word.data() - text.data();
  size_t begin = 0;
  if (at > kBefore) {
    begin = std::min(text.find_first_of(" \n", at - kBefore), at);
  }
  return Ellipsize(
      absl::StrCat(begin > 0 ? "…" : "", OneLine(Utf8Prefix(text.substr(begin), 8 * kCharacters))),
      kCharacters);
}

using WordPairs = absl::flat_hash_set<std::pair<SearchTerm, SearchTerm>>;

WordPairs NeighbouringWords(std::string_view text) {
  WordPairs pairs;
  for (const std::string_view part : SearchedParts({SearchField::kPrompt, text})) {
    SearchTerm before = kNoSearchTerm;
    for (const SearchWord& word : SplitSearchWords(part)) {
      if (word.compound) continue;
      if (before != kNoSearchTerm) pairs.emplace(before, word.term);
      before = word.term;
    }
  }
  return pairs;
}

}  // namespace

SessionRanker::SessionRanker(std::vector<SearchConcept> query) : query_(std::move(query)) {
  for (const SearchConcept& word : query_) {
    for (const SearchConcept::Reading& reading : word.readings) {
      maybe_wanted_[reading.term % maybe_wanted_.size()] = true;
      index_of_.try_emplace(reading.term, index_of_.size());
    }
  }
  wanted_.resize(index_of_.size());
}

void SessionRanker::Add(Session session, int turn, SearchDocument document) {
  if (sessions_ == 0 || session.key != last_session_) ++sessions_;
  last_session_ = session.key;
  if (turn != kTitleTurn) {
    ++turns_;
    total_length_ += document.size();
  }
  for (size_t i = 0; i < document.size(); ++i) {
    const SearchTerm term = document.term(i);
    if (!maybe_wanted_[term % maybe_wanted_.size()]) [[likely]] {
      continue;
    }
    const auto found = index_of_.find(term);
    if (found == index_of_.end()) continue;
    Wanted& wanted = wanted_[found->second];
    if (std::exchange(wanted.last_session, sessions_) != sessions_) ++wanted.sessions;
    if (candidates_.empty() || candidates_.back().session.key != session.key) {
      candidates_.push_back({session, hits_.size()});
    }
    hits_.push_back({.wanted = found->second,
                     .turn = turn,
                     .length = static_cast<uint16_t>(std::min<size_t>(document.size(), UINT16_MAX)),
                     .weight = document.weight(i)});
  }
}

void SessionRanker::WeighTerms() {
  const auto rarity = [&](int sessions) {
    return std::log(1 + (sessions_ - sessions + 0.5) / (sessions + 0.5));
  };
  uses_.assign(wanted_.size(), {});
  for (size_t word = 0; word < query_.size(); ++word) {
    const int as_typed = wanted_[index_of_.at(query_[word].readings[0].term)].sessions;
    for (const SearchConcept::Reading& reading : query_[word].readings) {
      if (reading.respelled && as_typed > 0) continue;
      const uint32_t index = index_of_.at(reading.term);
      // A rare synonym of a common word says no more than the word.
      const double worth = query_[word].importance * reading.closeness *
                           rarity(std::max(wanted_[index].sessions, as_typed));
      uses_[index].push_back({word, reading.term, worth});
    }
  }
}

RankedSession SessionRanker::Score(size_t candidate, bool explain) const {
  struct Found {
    double score = 0;
    SearchTerm term = kNoSearchTerm;
    int turn = kTitleTurn;
    double second = 0;  // The score of the next best reading.
  };
  using Row = absl::InlinedVector<Found, 8>;  // One for each word of the query.
  Row anywhere(query_.size()), in_turn(query_.size()), in_best_turn(query_.size());
  const double usual_length = std::max(1.0, 1.0 * total_length_ / std::max<int64_t>(turns_, 1));
  const size_t end =
      candidate + 1 < candidates_.size() ? candidates_[candidate + 1].first_hit : hits_.size();

  RankedSession ranked{.session = candidates_[candidate].session.key};
  for (size_t i = candidates_[candidate].first_hit; i < end; ++i) {
    const Hit& hit = hits_[i];
    const double mentions = 1.0 * hit.weight / kMentionWeight;
    const double length = hit.turn == kTitleTurn ? 1 : hit.length / usual_length;
    const double strength = mentions * (kSaturation + 1) /
                            (mentions + kSaturation * (1 - kLengthEffect + kLengthEffect * length));
    for (const Use& use : uses_[hit.wanted]) {
      const Found found{use.worth * strength, use.term, hit.turn};
      Found& best = in_turn[use.word];
      const double second = std::max(best.second, std::min(found.score, best.score));
      if (found.score > best.score) best = found;
      best.second = second;
      if (found.score > anywhere[use.word].score) anywhere[use.word] = found;
    }
    if (i + 1 < end && hits_[i + 1].turn == hit.turn) continue;

    double sum = 0, covered = 0, whole = 0;
    for (size_t word = 0; word < query_.size(); ++word) {
      sum += in_turn[word].score + kSecondReadingShare * in_turn[word].second;
      whole += query_[word].importance;
      if (in_turn[word].score > 0) covered += query_[word].importance;
    }
    sum *= kPartialFloor + (1 - kPartialFloor) * covered / whole;
    if (sum > ranked.score) {
      ranked.score = sum;
      ranked.best_turn = hit.turn;
      in_best_turn = in_turn;
    }
    std::ranges::fill(in_turn, Found{});
  }

  for (size_t word = 0; word < query_.size(); ++word) {
    ranked.score += kAnywhereShare * anywhere[word].score;
    const Found& found = in_best_turn[word].score > 0 ? in_best_turn[word] : anywhere[word];
    if (explain && found.score > 0) {
      ranked.evidence.push_back({query_[word].word, found.term, found.turn});
    }
  }
  ranked.score *= candidates_[candidate].session.share;
  return ranked;
}

std::vector<SessionRanker::Place> SessionRanker::Order() {
  WeighTerms();
  std::vector<Place> order;
  for (size_t candidate = 0; candidate < candidates_.size(); ++candidate) {
    const RankedSession ranked = Score(candidate, false);
    if (ranked.score > 0) order.push_back({ranked.session, ranked.score, candidate});
  }
  std::ranges::stable_sort(order, std::ranges::greater(), &Place::score);
  return order;
}

double WordOrderFactor(std::string_view query, std::string_view prompt) {
  const WordPairs asked = NeighbouringWords(query);
  if (asked.empty()) return 1;
  const WordPairs written = NeighbouringWords(prompt);
  const auto shared = static_cast<double>(
      std::ranges::count_if(asked, [&](const auto& pair) { return written.contains(pair); }));
  return 1 + kPhraseShare * shared / asked.size() +
         (1 - kPhraseShare) * 2 * shared / (asked.size() + written.size());
}

SearchSighting FindSearchTerm(SearchTerm term, std::span<const SearchText> texts) {
  for (const SearchText& text : texts) {
    for (const std::string_view part : SearchedParts(text)) {
      for (const SearchWord& word : SplitSearchWords(part)) {
        if (word.term == term) return {text.field, OneLine(word.text), Excerpt(part, word.text)};
      }
    }
  }
  return {};
}

}  // namespace yoke
