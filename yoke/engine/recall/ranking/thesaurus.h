// Words that programmers use for the same thing. Only queries are expanded, so the list can change
// without rebuilding any index.

#ifndef YOKE_ENGINE_RECALL_RANKING_THESAURUS_H_
#define YOKE_ENGINE_RECALL_RANKING_THESAURUS_H_

#include <vector>

#include "yoke/engine/recall/ranking/terms.h"

namespace yoke {

// The other terms of each group that holds `term`.
std::vector<SearchTerm> RelatedSearchTerms(SearchTerm term);

// Whether it is a word such as "bug" or "stuff", which people use of any work.
bool IsVagueSearchTerm(SearchTerm term);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_RANKING_THESAURUS_H_
