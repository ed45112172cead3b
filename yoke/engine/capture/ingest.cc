#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/capture/functions.h"
#include "yoke/engine/capture/rows.h"
#include "yoke/engine/capture/stored.h"

namespace yoke::capture_functions {
namespace {

using capture::Receipt;
using capture::Session;

constexpr int64_t kPackEvery = 64;  // Steps.
constexpr size_t kMaxIdBytes = 512;

// Keys start from the time, so that two universes are unlikely to share one.
absl::StatusOr<int64_t> NextKey(Call& call) {
  ABSL_ASSIGN_OR_RETURN(const int64_t highest,
                        call.archive().QueryInt("SELECT MAX(session_key) FROM capture_sessions"));
  return std::max(highest + 1, absl::ToUnixMillis(call.now()));
}

// The file's own id, unless another computer or agent has a session by that id.
absl::StatusOr<std::string> NewSessionId(Call& call, const capture::FileName& name) {
  std::string id = name.id();
  for (int attempt = 1;; ++attempt) {
    ABSL_ASSIGN_OR_RETURN(
        const int64_t holders,
        call.archive().QueryInt(
            "SELECT COUNT(*) FROM capture_sessions WHERE account_id = ? AND id = ?",
            {call.caller().account_id, id}));
    if (holders == 0) return id;
    id = absl::StrCat(name.id(), "~", call.caller().machine_id.substr(0, 8),
                      attempt > 1 ? absl::StrCat("-", attempt) : "");
  }
}

// Takes the steps of one batch, writing each session's row and turns once.
class Ingest {
 public:
  explicit Ingest(Call& call) : call_(call) {}

  absl::StatusOr<Receipt> Take(const capture::Append& step) {
    const capture::Progress& sent = step.progress();
    const capture::FileName& name = sent.name();
    if (name.id().empty() || name.harness().empty() || name.id().size() > kMaxIdBytes) {
      return Refusal("payload_invalid", "A step does not name its file.", "Upgrade Yoke.",
                     absl::StatusCode::kInvalidArgument);
    }
    ABSL_ASSIGN_OR_RETURN(Open* const open, Find(sent));
    Receipt receipt;
    if (open == nullptr) {
      receipt.set_verdict(Receipt::CONFLICT);
      return receipt;
    }
    SessionRow& row = open->row;
    const Session before = row.progress.session();
    receipt.set_session_id(before.id());
    if (step.restart()) {
      open->turns.clear();
      ABSL_RETURN_IF_ERROR(
          call_.archive().Exec("DELETE FROM capture_usage WHERE session_key = ?", {row.key}));
      if (!open->created) ABSL_RETURN_IF_ERROR(Erase(call_, {row.key, before}));
      open->stored_turns = 0;
    }
    if (row.progress.stale() && step.end_offset() > step.begin_offset()) call_.ScrubAfterCommit();
    ABSL_RETURN_IF_ERROR(ReplaceChunks(call_, row.key, step));
    ABSL_RETURN_IF_ERROR(AddUsage(call_, row.key, step));
    for (const capture::Turn& turn : step.turns()) open->turns[turn.number()] = &turn;

    row.progress = sent;
    row.progress.set_revision(sent.revision() + 1);
    Session& session = *row.progress.mutable_session();
    session.set_id(before.id());
    session.set_harness(name.harness());
    session.set_machine_id(before.machine_id());
    session.set_process_seen(before.process_seen());
    if (row.reported_ms > 0 &&
        row.reported_ms >= std::max(session.active_ms(), session.state_since_ms())) {
      if (session.state() != before.state() || session.waiting_for().empty()) {
        session.set_waiting_for(before.waiting_for());
      }
      session.set_state(before.state());
      session.set_state_since_ms(before.state_since_ms());
    }
    if (row.progress.revision() % kPackEvery == 0 && !sent.stale()) {
      ABSL_RETURN_IF_ERROR(PackChunks(call_, row.key, sent.cursor().content().offset()));
      ABSL_RETURN_IF_ERROR(PackUsage(call_, row.key, row.progress.revision() - kPackEvery));
    }
    return receipt;
  }

  absl::Status Finish() {
    std::vector<SessionChange> changes;
    for (const auto& [name, open] : open_) {
      const Session& session = open.row.progress.session();
      SessionChange& change = changes.emplace_back(open.row.key, session);
      change.created = open.created;
      for (const auto& [number, turn] : open.turns) {
        if (number >= 1 && number <= session.turn_count()) change.turns.push_back(*turn);
      }
      ABSL_RETURN_IF_ERROR(SaveSessionRow(call_, open.row));
      // A turn that turned out to be copied history is taken back.
      if (session.turn_count() < open.stored_turns) {
        ABSL_RETURN_IF_ERROR(Erase(call_, {change.key, session, session.turn_count() + 1}));
      }
      for (const capture::Turn& turn : change.turns) {
        if (turn.number() > open.stored_turns) break;
        ABSL_RETURN_IF_ERROR(DeleteTurns(call_, change.key, turn.number(), turn.number()));
      }
      ABSL_RETURN_IF_ERROR(InsertTurns(call_, change.key, change.turns));
    }
    std::ranges::sort(changes, {}, &SessionChange::key);
    return AnnounceChanges(call_, changes);
  }

 private:
  struct Open {
    SessionRow row;
    bool created = false;
    int stored_turns = 0;
    std::map<int, const capture::Turn*> turns;
  };

  // Null unless the step follows what is stored.
  absl::StatusOr<Open*> Find(const capture::Progress& sent) {
    const capture::FileName& name = sent.name();
    const std::string& own = call_.caller().machine_id;
    const std::tuple key(name.machine_id().empty() ? own : name.machine_id(), name.harness(),
                         name.id());
    if (const auto known = open_.find(key); known != open_.end()) {
      return known->second.row.progress.revision() == sent.revision() ? &known->second : nullptr;
    }
    ABSL_ASSIGN_OR_RETURN(std::optional<SessionRow> row, FindFileRow(call_, name));
    if ((row ? row->progress.revision() : 0) != sent.revision()) return nullptr;
    if (row) {
      const int turns = row->progress.session().turn_count();
      return &(open_[key] = {.row = *std::move(row), .stored_turns = turns});
    }
    if (std::get<0>(key) != own) return nullptr;
    Open open = {.row = {.progress = sent}, .created = true};
    ABSL_ASSIGN_OR_RETURN(open.row.key, NextKey(call_));
    Session& session = *open.row.progress.mutable_session();
    ABSL_ASSIGN_OR_RETURN(*session.mutable_id(), NewSessionId(call_, name));
    session.set_harness(name.harness());
    session.set_machine_id(own);
    session.set_process_seen(false);
    ABSL_RETURN_IF_ERROR(SaveSessionRow(call_, open.row));
    return &(open_[key] = std::move(open));
  }

  Call& call_;
  std::map<std::tuple<std::string, std::string, std::string>, Open> open_;
};

}  // namespace

absl::StatusOr<capture::Inventory> TakeInventory(Call& call, const api::Empty&) {
  const Caller& caller = call.caller();
  capture::Inventory inventory;
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      "SELECT machine_id, harness, file_id, revision, stale, stamp FROM capture_sessions "
      "WHERE account_id = ? AND (machine_id = ? OR stale = 1)",
      {caller.account_id, caller.machine_id}, [&](const SqlRow& row) {
        capture::Progress& file = *inventory.add_files();
        if (row.Text(0) != caller.machine_id) file.mutable_name()->set_machine_id(row.Text(0));
        file.mutable_name()->set_harness(row.Text(1));
        file.mutable_name()->set_id(row.Text(2));
        file.set_revision(row.Int(3));
        file.set_stale(row.Bool(4));
        return ParseStored(row.Text(5), *file.mutable_stamp());
      }));
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<CapturedSession> reported,
      SelectCapturedSessions(call, "machine_id = ? AND reported_ms > 0", {caller.machine_id}));
  for (const CapturedSession& captured : reported) {
    if (!captured.session.process_seen()) continue;
    inventory.add_running_conversations(captured.session.conversation_id());
  }
  ABSL_RETURN_IF_ERROR(AddForgetRules(call, inventory));
  return inventory;
}

absl::StatusOr<capture::Progress> LoadProgress(Call& call, const capture::FileName& name) {
  ABSL_ASSIGN_OR_RETURN(std::optional<SessionRow> row, FindFileRow(call, name));
  if (!row) return capture::Progress();
  const int last = row->progress.session().turn_count();
  ABSL_ASSIGN_OR_RETURN(std::vector<capture::Turn> turns, LoadTurns(call, row->key, last, last));
  if (!turns.empty()) *row->progress.mutable_last_turn() = std::move(turns[0]);
  return std::move(row->progress);
}

absl::StatusOr<capture::Receipts> Append(Call& call, const capture::Batch& batch) {
  ABSL_ASSIGN_OR_RETURN(const int64_t rules_version, RulesVersion(call));
  capture::Receipts answer;
  Ingest ingest(call);
  // A later step of the same file could match a revision that somebody else reached.
  bool conflict = rules_version != batch.rules_version();
  for (const capture::Append& step : batch.steps()) {
    Receipt& receipt = *answer.add_receipts();
    receipt.set_verdict(Receipt::CONFLICT);
    if (conflict) continue;
    ABSL_ASSIGN_OR_RETURN(receipt, ingest.Take(step));
    conflict = receipt.verdict() == Receipt::CONFLICT;
  }
  ABSL_RETURN_IF_ERROR(ingest.Finish());
  return answer;
}

absl::StatusOr<api::Empty> ReportStates(Call& call, const capture::StateReports& request) {
  std::map<int64_t, Session> changed;
  for (const capture::StateReport& report : request.reports()) {
    ABSL_ASSIGN_OR_RETURN(
        std::optional<SessionRow> row,
        FindSessionRow(call,
                       "conversation_id = ? AND machine_id = ? AND parent_id = '' "
                       "ORDER BY active_ms DESC",
                       {report.conversation_id(), call.caller().machine_id}));
    if (!row) continue;
    Session& session = *row->progress.mutable_session();
    const int64_t time_ms =
        report.time_ms() > 0 ? report.time_ms() : absl::ToUnixMillis(call.now());
    // A record that was read while being rewritten made its process look gone.
    if (report.process_seen() && !session.process_seen() && session.state() == Session::ENDED &&
        time_ms >= session.active_ms()) {
      row->reported_ms = 0;
      session.set_state_since_ms(std::min(session.state_since_ms(), time_ms));
    }
    if (report.has_process_seen()) session.set_process_seen(report.process_seen());
    row->reported_ms = std::max<int64_t>(row->reported_ms, 1);
    if (report.state() != Session::STATE_UNSPECIFIED &&
        time_ms >= std::max({session.active_ms(), session.state_since_ms(), row->reported_ms})) {
      row->reported_ms = time_ms;
      if (report.state() != session.state()) {
        session.set_state(report.state());
        session.set_state_since_ms(time_ms);
        session.set_waiting_for(report.waiting_for());
      }
    }
    ABSL_RETURN_IF_ERROR(SaveSessionRow(call, *row));
    changed[row->key] = std::move(session);
  }
  std::vector<SessionChange> changes;
  changes.reserve(changed.size());
  for (auto& [key, session] : changed) changes.push_back({key, std::move(session)});
  ABSL_RETURN_IF_ERROR(AnnounceChanges(call, changes));
  return api::Empty();
}

absl::StatusOr<api::Empty> MarkStale(Call& call, const api::Empty&) {
  ABSL_RETURN_IF_ERROR(call.archive().Exec(
      "UPDATE capture_sessions SET stale = 1, revision = revision + 1 WHERE account_id = ?",
      {call.caller().account_id}));
  return api::Empty();
}

}  // namespace yoke::capture_functions
