// What a person's words may mean.

#ifndef YOKE_ENGINE_RECALL_RANKING_QUERY_H_
#define YOKE_ENGINE_RECALL_RANKING_QUERY_H_

#include <string>
#include <string_view>
#include <vector>

#include "yoke/engine/recall/ranking/terms.h"

namespace yoke {

// One word of a query, and the terms that can stand for it.
struct SearchConcept {
  struct Reading {
    SearchTerm term = kNoSearchTerm;
    float closeness = 1;     // 1 for the word itself, which comes first.
    bool respelled = false;  // Counts only if no session has the word as it was typed.
  };

  std::string word;
  float importance = 1;
  std::vector<Reading> readings;
};

// Empty if `text` has no word to search for.
std::vector<SearchConcept> ParseSearchQuery(std::string_view text);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_RANKING_QUERY_H_
