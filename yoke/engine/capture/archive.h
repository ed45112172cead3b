// What other domains may know of captured sessions. All of it is in call.archive(), and belongs to
// one account. These tables and columns may be read:
//
//   capture_sessions  session_key, account_id, id, conversation_id, machine_id, harness, folder,
//                     project, parent_id, state, started_ms, active_ms, turn_count, and `detail`,
//                     a capture::Session. Indexed by (account_id, id) and (account_id, active_ms)
//   capture_turns     session_key, number, started_ms, ended_ms. LoadTurns() gives the rest
//   capture_writes    account_id, session_key, turn, path, time_ms. Indexed by (session_key, turn)
//                     and (path, time_ms)
//   capture_forgotten account_id, kind ("session", "folder" or "period"), name, from_ms, until_ms
//
// A session_key is below 2^42, is higher for a later session, and survives export and import.

#ifndef YOKE_ENGINE_CAPTURE_ARCHIVE_H_
#define YOKE_ENGINE_CAPTURE_ARCHIVE_H_

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/registry.h"  // IWYU pragma: export
#include "relay/capture/capture.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

inline constexpr int kLastTurn = std::numeric_limits<int>::max();

struct CapturedSession {
  int64_t key = 0;
  capture::Session session;
};

struct SessionChange {
  int64_t key = 0;
  capture::Session session;
  std::vector<capture::Turn> turns;  // New or changed, in order. Empty if only the session changed.
  bool created = false;              // The store had nothing of it.
};

struct Erasure {
  int64_t key = 0;
  capture::Session session;  // As it was.
  int first_turn = 1;
  int last_turn = kLastTurn;
  bool whole_session = false;
  // The user asked for it. Otherwise the file was rewritten or is being rebuilt, and its turns
  // will come again.
  bool forgotten = false;
};

// Add one with a Registered<CaptureObserver>. Both run in the transaction that makes the change,
// once the tables show it, and an error undoes it. In one transaction every `erased` comes before
// `changed`, which is called once, with each session once. Either may be null.
struct CaptureObserver {
  absl::Status (*changed)(Call&, std::span<const SessionChange>) = nullptr;
  absl::Status (*erased)(Call&, const Erasure&) = nullptr;
};

// By a unique prefix of its id. Refuses with `session_not_found` or `session_ambiguous`.
absl::StatusOr<CapturedSession> FindCapturedSession(Call& call, std::string_view prefix);

// The caller's sessions that meet an SQL condition on capture_sessions, which may end in ORDER BY
// and LIMIT: SelectCapturedSessions(call, "session_key = ?", {key}).
absl::StatusOr<std::vector<CapturedSession>> SelectCapturedSessions(Call& call,
                                                                    std::string_view condition,
                                                                    SqlArgs args);

// The caller's turns from `first` to `last`, in order. Forgotten ones leave gaps.
absl::StatusOr<std::vector<capture::Turn>> LoadTurns(Call& call, int64_t session_key, int first = 1,
                                                     int last = kLastTurn);

}  // namespace yoke

#endif  // YOKE_ENGINE_CAPTURE_ARCHIVE_H_
