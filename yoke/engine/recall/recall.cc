#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status_macros.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/recall/index.h"
#include "yoke/engine/recall/ps.h"
#include "yoke/engine/recall/same_file.h"
#include "yoke/engine/recall/search.h"

namespace yoke {
namespace {

absl::Status OnChanged(Call& call, std::span<const SessionChange> changes) {
  std::vector<int64_t> writers;
  for (const SessionChange& change : changes) {
    // A further file changes its turn's terms, so most appended lines stop here.
    ABSL_ASSIGN_OR_RETURN(const bool terms_changed, IndexSession(call, change));
    if (terms_changed && WroteLately(change, call.now())) writers.push_back(change.key);
  }
  return writers.empty() ? absl::OkStatus() : WarnOfSharedFiles(call, writers);
}

absl::Status OnErased(Call& call, const Erasure& erasure) {
  if (erasure.forgotten) {
    call.AtEnd(
        [id = erasure.session.conversation_id()](Call& end) { return EraseFromInbox(end, id); });
  }
  return EraseFromIndex(call, erasure);
}

const Registered<CaptureObserver> kObserver({.changed = &OnChanged, .erased = &OnErased});

const Registered<Domain> kDomain({
    .name = "recall",
    .migrations = kSearchIndexMigrations,
    .functions =
        {
            {"recall.search", {Access::kAccount, Effect::kReads}, &SearchSessions},
            {"recall.recent_turns", {Access::kAccount, Effect::kReads}, &ReadRecentTurns},
            {"recall.ps", {Access::kAccount, Effect::kReads}, &ListRecalledSessions},
        },
});

}  // namespace
}  // namespace yoke
