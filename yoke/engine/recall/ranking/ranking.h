// Orders sessions by how well they match a query, and says why.
//
// Each turn is scored by BM25. A session scores what its best turn does, so that a long session on
// many topics is not diluted, plus a part for each word that it has anywhere.

#ifndef YOKE_ENGINE_RECALL_RANKING_RANKING_H_
#define YOKE_ENGINE_RECALL_RANKING_RANKING_H_

#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "yoke/engine/recall/ranking/document.h"
#include "yoke/engine/recall/ranking/query.h"

namespace yoke {

// The turn number of the document that holds a session's title and repository.
inline constexpr int kTitleTurn = 0;

// Where a word of the query was found.
struct SearchEvidence {
  std::string word;
  SearchTerm term = kNoSearchTerm;
  int turn = kTitleTurn;
};

struct RankedSession {
  int64_t session = 0;
  double score = 0;
  int best_turn = kTitleTurn;
  std::vector<SearchEvidence> evidence;  // In the query's order.
};

// Memory grows with the matches, not with the documents. Not thread-safe.
class SessionRanker {
 public:
  explicit SessionRanker(std::vector<SearchConcept> query);

  struct Session {
    int64_t key = 0;
    double share = 1;  // Multiplies its score.
  };

  // Give it every document, matching or not, with those of a session next to each other.
  void Add(Session session, int turn, SearchDocument document);

  struct Place {
    int64_t session;
    double score;
    size_t candidate;
  };

  // After the last Add(): the sessions that match at all, best first, and then why any one did.
  std::vector<Place> Order();
  RankedSession Explain(const Place& place) const { return Score(place.candidate, true); }

 private:
  struct Wanted {  // A term of the query.
    int sessions = 0;
    int last_session = -1;
  };
  struct Hit {
    uint32_t wanted;
    int32_t turn;
    uint16_t length;
    uint8_t weight;
  };
  struct Candidate {
    Session session;
    size_t first_hit;
  };
  struct Use {  // What a term is worth to a word of the query.
    size_t word;
    SearchTerm term;
    double worth;
  };

  void WeighTerms();
  RankedSession Score(size_t candidate, bool explain) const;

  std::vector<SearchConcept> query_;
  std::bitset<1 << 16> maybe_wanted_;
  absl::flat_hash_map<SearchTerm, uint32_t> index_of_;
  std::vector<Wanted> wanted_;
  std::vector<std::vector<Use>> uses_;  // Of each of wanted_.
  std::vector<Hit> hits_;
  std::vector<Candidate> candidates_;
  int64_t last_session_ = 0;
  int sessions_ = 0;
  int64_t turns_ = 0;
  int64_t total_length_ = 0;
};

// What a session's score is multiplied by for the prompt of its best turn: 1 if no two words follow
// each other as in the query, and up to 2 for the query itself.
double WordOrderFactor(std::string_view query, std::string_view prompt);

struct SearchSighting {
  SearchField field = SearchField::kTitle;
  std::string found;    // The word as it is written there.
  std::string excerpt;  // One printable line around it.
};

// The first place in `texts` that has `term`; `found` is empty if none does.
SearchSighting FindSearchTerm(SearchTerm term, std::span<const SearchText> texts);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_RANKING_RANKING_H_
