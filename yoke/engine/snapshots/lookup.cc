#include "yoke/engine/snapshots/lookup.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/snapshots/records.h"

namespace yoke {
namespace {

constexpr int kMaxOrigins = 32;

absl::StatusOr<std::vector<api::Snapshot>> OfSession(Call& call, const capture::Session& session,
                                                     int turn) {
  ABSL_ASSIGN_OR_RETURN(
      auto snapshots,
      SelectSnapshots(
          call,
          "account_id = ?1 AND session_id = ?2 AND machine_id = ?3 AND (?4 = 0 OR turn = ?4) "
          "ORDER BY expired, taken_at DESC, turn DESC LIMIT 1",
          {call.caller().account_id, SessionFileId(session.id()), session.machine_id(), turn}));
  for (api::Snapshot& snapshot : snapshots) snapshot.set_session_id(session.id());
  return snapshots;
}

absl::Status NoSnapshot(const capture::Session& session, int turn) {
  if (turn > session.turn_count()) {
    return Refusal(
        "turn_not_found", absl::StrCat("Session ", session.id(), " has no turn ", turn, "."),
        absl::StrCat("Its last turn is ", session.turn_count(), "."), absl::StatusCode::kNotFound);
  }
  return Refusal(
      "snapshot_not_found",
      absl::StrCat(
          turn == 0 ? "Session " : absl::StrCat("Turn ", turn, " of session "), session.id(),
          " has no snapshot: only turns that end in a git repository while capture runs get one."),
      absl::StrCat("Read what it did with: yield session read ", session.id()),
      absl::StatusCode::kNotFound);
}

absl::StatusOr<api::Snapshot> Find(Call& call, const std::string& id, int turn) {
  absl::StatusOr<CapturedSession> found = FindCapturedSession(call, id);
  if (!found.ok()) {
    if (RefusalCode(found.status()) != "session_not_found") return found.status();
    const auto own =
        ResolveOwnId(call, call.archive(), "snapshots", "snapshot", id, "Give more of the id.");
    if (!own.ok() && RefusalCode(own.status()) != "snapshot_not_found") return own.status();
    auto readable = FindReadableSnapshot(call, own.value_or(id));
    if (absl::IsNotFound(readable.status())) return found.status();
    ABSL_RETURN_IF_ERROR(readable.status());
    if (turn == 0 || turn == readable->snapshot.turn()) return std::move(readable->snapshot);
    return UsageError(absl::StrCat(id, " is one snapshot, not a session."), "Leave out --turn.");
  }
  const capture::Session asked = found->session;
  for (int origins = 0; found.ok() && origins < kMaxOrigins; ++origins) {
    ABSL_ASSIGN_OR_RETURN(auto snapshots, OfSession(call, found->session, turn));
    if (!snapshots.empty()) return std::move(snapshots[0]);
    if (turn != 0 || found->session.origin_id().empty()) break;
    found = FindCapturedSession(call, std::string(found->session.origin_id()));
  }
  return NoSnapshot(asked, turn);
}

}  // namespace

absl::StatusOr<api::Snapshot> FindSnapshot(Call& call, const api::GetSnapshotRequest& request) {
  if (request.turn() < 0) return UsageError("Turns are counted from 1.", "Pass --turn 1 or more.");
  ABSL_ASSIGN_OR_RETURN(
      api::Snapshot snapshot,
      Find(call, std::string(absl::StripAsciiWhitespace(request.id())), request.turn()));
  if (snapshot.expired()) return SnapshotExpired(snapshot);
  return snapshot;
}

}  // namespace yoke
