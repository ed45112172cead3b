// The capture domain: its tables, its functions, and the few that only read.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/capture/functions.h"
#include "yoke/engine/domain.h"

namespace yoke::capture_functions {
namespace {

// A following daemon checks in every minute.
constexpr absl::Duration kOnlineFor = absl::Seconds(150);
// An agent writes less than this before its first prompt.
constexpr int64_t kBytesOfATurn = 100'000;

constexpr Migration kMigrations[] = {{.partition = Partition::kArchive, .sql = R"(
  CREATE TABLE capture_sessions (
    session_key INTEGER PRIMARY KEY,
    account_id TEXT NOT NULL,
    id TEXT NOT NULL,
    conversation_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    harness TEXT NOT NULL,
    file_id TEXT NOT NULL,
    folder TEXT NOT NULL,
    project TEXT NOT NULL,
    parent_id TEXT NOT NULL,
    state INTEGER NOT NULL,
    started_ms INTEGER NOT NULL,
    active_ms INTEGER NOT NULL,
    turn_count INTEGER NOT NULL,
    reported_ms INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    stale INTEGER NOT NULL,
    stamp BLOB NOT NULL,
    detail BLOB NOT NULL,
    file_cursor BLOB NOT NULL,
    UNIQUE (account_id, id),
    UNIQUE (file_id, machine_id, harness, account_id));
  CREATE INDEX capture_sessions_by_activity ON capture_sessions (account_id, active_ms);
  CREATE INDEX capture_sessions_by_conversation ON capture_sessions (conversation_id);
  CREATE TABLE capture_chunks (
    account_id TEXT NOT NULL,
    session_key INTEGER NOT NULL,
    begin_offset INTEGER NOT NULL,
    end_offset INTEGER NOT NULL,
    stored_bytes INTEGER NOT NULL,
    zstd BLOB NOT NULL,
    PRIMARY KEY (session_key, begin_offset));
  CREATE TABLE capture_turns (
    account_id TEXT NOT NULL,
    session_key INTEGER NOT NULL,
    number INTEGER NOT NULL,
    started_ms INTEGER NOT NULL,
    ended_ms INTEGER NOT NULL,
    begin_offset INTEGER NOT NULL,
    detail BLOB NOT NULL,
    PRIMARY KEY (session_key, number));
  CREATE TABLE capture_writes (
    account_id TEXT NOT NULL,
    session_key INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    path TEXT NOT NULL,
    time_ms INTEGER NOT NULL);
  CREATE INDEX capture_writes_by_turn ON capture_writes (session_key, turn);
  CREATE INDEX capture_writes_by_path ON capture_writes (path, time_ms);
  CREATE TABLE capture_usage (
    account_id TEXT NOT NULL,
    session_key INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    responses BLOB NOT NULL,
    PRIMARY KEY (session_key, revision));
  CREATE TABLE capture_forgotten (
    account_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    from_ms INTEGER NOT NULL,
    until_ms INTEGER NOT NULL,
    PRIMARY KEY (account_id, kind, name, from_ms, until_ms));
  CREATE TABLE capture_devices (
    account_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    name TEXT NOT NULL,
    following INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (account_id, machine_id)))"}};

absl::StatusOr<api::CapturedOutline> GetSession(Call& call,
                                                const api::GetCapturedSessionRequest& request) {
  ABSL_ASSIGN_OR_RETURN(CapturedSession captured, FindCapturedSession(call, request.id()));
  api::CapturedOutline outline;
  *outline.mutable_session() = std::move(captured.session);
  ABSL_RETURN_IF_ERROR(
      call.archive().ForEach("SELECT number, started_ms, ended_ms, begin_offset FROM capture_turns "
                             "WHERE session_key = ? ORDER BY number",
                             {captured.key}, [&](const SqlRow& row) {
                               capture::Turn& turn = *outline.add_turns();
                               turn.set_number(static_cast<int32_t>(row.Int(0)));
                               turn.set_started_ms(row.Int(1));
                               turn.set_ended_ms(row.Int(2));
                               turn.set_begin_offset(row.Int(3));
                               return absl::OkStatus();
                             }));
  return outline;
}

absl::StatusOr<api::CaptureTotals> Totals(Call& call, const api::Empty&) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<CapturedSession> all,
                        SelectCapturedSessions(call, "machine_id = ?", {call.caller().machine_id}));
  api::CaptureTotals totals;
  totals.set_sessions(std::ssize(all));
  for (const auto& [key, session] : all) {
    totals.set_turns(totals.turns() + session.turn_count());
    totals.set_bytes(totals.bytes() + session.bytes());
    totals.set_damaged_lines(totals.damaged_lines() + session.damaged_lines());
    totals.set_unknown_lines(totals.unknown_lines() + session.unknown_lines());
    totals.set_withheld_lines(totals.withheld_lines() + session.withheld_lines());
    if (session.turn_count() == 0 && session.bytes() > kBytesOfATurn &&
        session.withheld_lines() == 0 && session.origin_id().empty() &&
        session.parent_id().empty()) {
      totals.set_sessions_without_turns(totals.sessions_without_turns() + 1);
    }
  }
  return totals;
}

absl::StatusOr<api::Empty> CheckIn(Call& call, const api::CaptureCheckIn& request) {
  ABSL_RETURN_IF_ERROR(call.archive().Exec(
      "INSERT INTO capture_devices VALUES (?, ?, ?, ?, ?) ON CONFLICT (account_id, machine_id) "
      "DO UPDATE SET name = excluded.name, following = excluded.following, "
      "seen_at = excluded.seen_at",
      {call.caller().account_id, call.caller().machine_id, Ellipsize(OneLine(request.name()), 100),
       request.following(), call.now()}));
  return api::Empty();
}

absl::StatusOr<api::CaptureDevices> ListDevices(Call& call, const api::Empty&) {
  api::CaptureDevices list;
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      "SELECT machine_id, name, following, seen_at, (SELECT COUNT(*) FROM capture_sessions AS s "
      "WHERE s.account_id = d.account_id AND s.machine_id = d.machine_id) "
      "FROM capture_devices AS d WHERE account_id = ? ORDER BY name, machine_id",
      {call.caller().account_id}, [&](const SqlRow& row) {
        api::CaptureDevice& device = *list.add_devices();
        device.set_machine_id(row.Text(0));
        device.set_name(row.Text(1));
        device.set_online(row.Bool(2) && call.now() - row.Time(3) < kOnlineFor);
        *device.mutable_seen_at() = ToTimestamp(row.Time(3));
        device.set_sessions(row.Int(4));
        device.set_this_computer(row.Text(0) == call.caller().machine_id);
        return absl::OkStatus();
      }));
  return list;
}

FunctionRules Reading() { return {Access::kAccount, Effect::kReads}; }
FunctionRules Writing(int traits = FunctionRules::kIdempotent) {
  return {Access::kAccount, Effect::kWritesArchive, traits};
}

const Registered<Domain> kDomain({
    .name = "capture",
    .migrations = kMigrations,
    .functions =
        {
            {"capture.inventory", Reading(), &TakeInventory},
            {"capture.progress", Reading(), &LoadProgress},
            {"capture.append", Writing(FunctionRules::kBulk), &Append},
            {"capture.state.report", Writing(), &ReportStates},
            {"capture.rebuild", Writing(), &MarkStale},
            {"capture.forget", Writing(), &Forget},
            {"capture.session.get", Reading(), &GetSession},
            {"capture.chunks", Reading(), &ReadChunks},
            {"capture.usage", Reading(), &SumUsage},
            {"capture.totals", Reading(), &Totals},
            {"capture.devices.check_in",
             Writing(FunctionRules::kIdempotent | FunctionRules::kQuiet), &CheckIn},
            {"capture.devices.list", Reading(), &ListDevices},
        },
});

}  // namespace
}  // namespace yoke::capture_functions
