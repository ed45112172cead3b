#include "yoke/engine/capture/rows.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "relay/capture/compression.h"
#include "yoke/engine/capture/stored.h"

namespace yoke {
namespace {

// Inserts in statements of a few fixed sizes, so that they stay prepared.
absl::Status InsertRows(Call& call, std::string_view table, size_t columns, SqlArgs values) {
  const std::string row = absl::StrCat("(", Placeholders(columns), ")");
  for (const size_t rows : {64, 8, 1}) {
    if (values.size() < rows * columns) continue;
    std::string sql = absl::StrCat("INSERT INTO ", table, " VALUES ", row);
    for (size_t i = 1; i < rows; ++i) absl::StrAppend(&sql, ",", row);
    for (; values.size() >= rows * columns; values.remove_prefix(rows * columns)) {
      ABSL_RETURN_IF_ERROR(call.archive().Exec(sql, values.first(rows * columns)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<SessionRow>> FindSessionRow(Call& call, std::string_view condition,
                                                         SqlArgs args) {
  std::vector<SqlValue> all = {call.caller().account_id};
  all.insert(all.end(), args.begin(), args.end());
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> found,
      call.archive().QueryRow(
          absl::StrCat("SELECT session_key, reported_ms, file_id, revision, stale, stamp, "
                       "file_cursor, detail FROM capture_sessions WHERE account_id = ? AND ",
                       condition),
          all));
  if (!found) return std::nullopt;
  SessionRow row = {.key = found->Int(0), .reported_ms = found->Int(1)};
  capture::Progress& progress = row.progress;
  progress.set_revision(found->Int(3));
  progress.set_stale(found->Bool(4));
  ABSL_RETURN_IF_ERROR(ParseStored(found->Text(5), *progress.mutable_stamp()));
  ABSL_RETURN_IF_ERROR(ParseStored(found->Text(6), *progress.mutable_cursor()));
  ABSL_RETURN_IF_ERROR(ParseStored(found->Text(7), *progress.mutable_session()));
  progress.mutable_name()->set_id(found->Text(2));
  progress.mutable_name()->set_harness(progress.session().harness());
  progress.mutable_name()->set_machine_id(progress.session().machine_id());
  return row;
}

absl::StatusOr<std::optional<SessionRow>> FindFileRow(Call& call, const capture::FileName& name) {
  const std::string& machine =
      name.machine_id().empty() ? call.caller().machine_id : name.machine_id();
  return FindSessionRow(call, "machine_id = ? AND harness = ? AND file_id = ?",
                        {machine, name.harness(), name.id()});
}

absl::Status SaveSessionRow(Call& call, const SessionRow& row) {
  const capture::Progress& progress = row.progress;
  const capture::Session& session = progress.session();
  return call.archive().Exec(
      "INSERT INTO capture_sessions VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?) "
      "ON CONFLICT (session_key) DO UPDATE SET folder = excluded.folder, "
      "project = excluded.project, parent_id = excluded.parent_id, state = excluded.state, "
      "started_ms = excluded.started_ms, active_ms = excluded.active_ms, "
      "turn_count = excluded.turn_count, reported_ms = excluded.reported_ms, "
      "revision = excluded.revision, stale = excluded.stale, stamp = excluded.stamp, "
      "detail = excluded.detail, file_cursor = excluded.file_cursor",
      {row.key,
       call.caller().account_id,
       session.id(),
       session.conversation_id(),
       session.machine_id(),
       session.harness(),
       progress.name().id(),
       session.folder(),
       session.project(),
       session.parent_id(),
       static_cast<int>(session.state()),
       session.started_ms(),
       session.active_ms(),
       session.turn_count(),
       row.reported_ms,
       progress.revision(),
       progress.stale(),
       Blob{progress.stamp().SerializeAsString()},
       Blob{session.SerializeAsString()},
       Blob{progress.cursor().SerializeAsString()}});
}

absl::Status InsertTurns(Call& call, int64_t key, std::span<const capture::Turn> turns) {
  const std::string& account = call.caller().account_id;
  std::vector<std::string> details;
  details.reserve(turns.size());
  std::vector<SqlValue> rows, writes;
  for (const capture::Turn& turn : turns) {
    const Blob detail = {details.emplace_back(Compress(turn.SerializeAsString()))};
    rows.insert(rows.end(), {account, key, turn.number(), turn.started_ms(), turn.ended_ms(),
                             turn.begin_offset(), detail});
    for (const capture::WrittenFile& file : turn.files()) {
      writes.insert(writes.end(), {account, key, turn.number(), file.path(), file.time_ms()});
    }
  }
  ABSL_RETURN_IF_ERROR(InsertRows(call, "capture_turns", 7, rows));
  return InsertRows(call, "capture_writes", 5, writes);
}

absl::Status DeleteTurns(Call& call, int64_t key, int first, int last) {
  ABSL_RETURN_IF_ERROR(call.archive().Exec(
      "DELETE FROM capture_turns WHERE session_key = ? AND number BETWEEN ? AND ?",
      {key, first, last}));
  return call.archive().Exec(
      "DELETE FROM capture_writes WHERE session_key = ? AND turn BETWEEN ? AND ?",
      {key, first, last});
}

absl::Status Erase(Call& call, const Erasure& erasure) {
  ABSL_RETURN_IF_ERROR(DeleteTurns(call, erasure.key, erasure.first_turn, erasure.last_turn));
  if (erasure.whole_session) {
    for (const char* table : {"capture_chunks", "capture_usage", "capture_sessions"}) {
      ABSL_RETURN_IF_ERROR(call.archive().Exec(
          absl::StrCat("DELETE FROM ", table, " WHERE session_key = ?"), {erasure.key}));
    }
  }
  for (const CaptureObserver& observer : Registered<CaptureObserver>::All()) {
    if (observer.erased != nullptr) ABSL_RETURN_IF_ERROR(observer.erased(call, erasure));
  }
  return absl::OkStatus();
}

absl::Status AnnounceChanges(Call& call, std::span<const SessionChange> changes) {
  for (const CaptureObserver& observer : Registered<CaptureObserver>::All()) {
    if (observer.changed == nullptr || changes.empty()) continue;
    ABSL_RETURN_IF_ERROR(observer.changed(call, changes));
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> RulesVersion(Call& call) {
  return call.archive().QueryInt("SELECT COUNT(*) FROM capture_forgotten WHERE account_id = ?",
                                 {call.caller().account_id});
}

}  // namespace yoke
