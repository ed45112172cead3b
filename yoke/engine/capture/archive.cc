#include "yoke/engine/capture/archive.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "relay/capture/compression.h"
#include "yoke/engine/capture/stored.h"

namespace yoke {

absl::StatusOr<CapturedSession> FindCapturedSession(Call& call, std::string_view prefix) {
  ABSL_ASSIGN_OR_RETURN(const std::string id,
                        ResolveOwnId(call, call.archive(), "capture_sessions", "session", prefix,
                                     "List your sessions with: yield ps --all"));
  ABSL_ASSIGN_OR_RETURN(auto found, SelectCapturedSessions(call, "id = ?", {id}));
  return std::move(found.at(0));
}

absl::StatusOr<std::vector<CapturedSession>> SelectCapturedSessions(Call& call,
                                                                    std::string_view condition,
                                                                    SqlArgs args) {
  std::vector<SqlValue> all = {call.caller().account_id};
  all.insert(all.end(), args.begin(), args.end());
  std::vector<CapturedSession> sessions;
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      absl::StrCat("SELECT session_key, detail FROM (SELECT * FROM capture_sessions "
                   "WHERE account_id = ?) AS capture_sessions WHERE ",
                   condition),
      all, [&](const SqlRow& row) {
        return ParseStored(row.Text(1), sessions.emplace_back(row.Int(0)).session);
      }));
  return sessions;
}

absl::StatusOr<std::vector<capture::Turn>> LoadTurns(Call& call, int64_t session_key, int first,
                                                     int last) {
  std::vector<capture::Turn> turns;
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      "SELECT detail FROM capture_turns WHERE session_key = ? AND number BETWEEN ? AND ? "
      "AND account_id = ? ORDER BY number",
      {session_key, first, last, call.caller().account_id}, [&](const SqlRow& row) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(const std::string bytes, Decompress(row.Text(0), kMaxPackedBytes));
        return ParseStored(bytes, turns.emplace_back());
      }));
  return turns;
}

}  // namespace yoke
