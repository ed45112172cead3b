// The search index: the terms of every turn, packed a few turns to a row. A search reads all of an
// account's rows. In return, indexing is one write, and erasing leaves nothing behind to merge
// away.

#ifndef YOKE_ENGINE_RECALL_INDEX_H_
#define YOKE_ENGINE_RECALL_INDEX_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "relay/capture/capture.pb.h"
#include "yoke/engine/call.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/recall/ranking/ranking.h"
#include "yoke/store/migrations.h"

namespace yoke {

inline constexpr Migration kSearchIndexMigrations[] = {{.partition = Partition::kArchive, .sql = R"(
  CREATE TABLE recall_index (
    account_id TEXT NOT NULL,
    session_key INTEGER NOT NULL,
    block INTEGER NOT NULL,
    documents BLOB NOT NULL,
    PRIMARY KEY (account_id, session_key, block)))"}};

// What is searched of a session's title and of a turn. The texts point into the arguments.
std::vector<SearchText> TitleTexts(const capture::Session& session);
std::vector<SearchText> TurnTexts(const capture::Session& session, const capture::Turn& turn);

// Returns whether the terms of any turn changed.
absl::StatusOr<bool> IndexSession(Call& call, const SessionChange& change);

absl::Status EraseFromIndex(Call& call, const Erasure& erasure);

// Gives `ranker` the caller's sessions that were active at or after `since`, by their keys.
absl::Status ScanIndex(Call& call, absl::Time since, SessionRanker& ranker);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_INDEX_H_
