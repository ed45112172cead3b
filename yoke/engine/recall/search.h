#ifndef YOKE_ENGINE_RECALL_SEARCH_H_
#define YOKE_ENGINE_RECALL_SEARCH_H_

#include "absl/status/statusor.h"
#include "yoke/api/recall/recall.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// A query that is the start of a session's id finds that session alone, however old.
absl::StatusOr<api::SearchResult> SearchSessions(Call& call, const api::SearchRequest& request);

// The last few turns, oldest first, each cut to what fits on a screen.
absl::StatusOr<api::RecentTurns> ReadRecentTurns(Call& call,
                                                 const api::RecentTurnsRequest& request);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_SEARCH_H_
