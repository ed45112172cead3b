// Forgetting erases what is stored and records a rule, which every computer then applies to its
// files. The store cannot tell which lines of a session fall in a period, so such a session is
// left stale, and a client cuts them out.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/capture/forgotten.h"
#include "yoke/engine/capture/functions.h"
#include "yoke/engine/capture/rows.h"

namespace yoke::capture_functions {
namespace {

class Forgetting {
 public:
  Forgetting(Call& call, bool dry_run, std::vector<CapturedSession> all)
      : call_(call), dry_run_(dry_run), all_(std::move(all)) {}

  // `known` are the conversations in the scope that other domains have heard of.
  absl::Status Session(std::string_view prefix, std::set<std::string> known) {
    const absl::StatusOr<CapturedSession> named = FindCapturedSession(call_, prefix);
    if (!named.ok() && (known.empty() || !absl::IsNotFound(named.status()))) return named.status();
    if (named.ok() && named->session.id() == prefix) return EraseFamily(*named);
    if (known.contains(std::string(prefix))) return Uncaptured({std::string(prefix)}, true);
    if (named.ok()) known.insert(named->session.conversation_id());
    if (known.size() > 1) {
      return Refusal("session_ambiguous",
                     absl::StrCat("\"", prefix, "\" starts more than one session, such as ",
                                  *known.begin(), " and ", *known.rbegin(), "."),
                     "Give more of the id.", absl::StatusCode::kInvalidArgument);
    }
    return named.ok() ? EraseFamily(*named) : Uncaptured(known, true);
  }

  // Those of `known` that only their hooks saw. With `for_good`, their later lines stay out too.
  absl::Status Uncaptured(std::set<std::string> known, bool for_good) {
    for (const CapturedSession& captured : all_) known.erase(captured.session.conversation_id());
    for (const std::string& id : known) {
      if (for_good) ABSL_RETURN_IF_ERROR(AddRule("session", id, 0, 0));
      conversations_.insert(id);
      result_.add_sessions(id);
    }
    return absl::OkStatus();
  }

  const std::set<std::string>& conversations() const { return conversations_; }

  absl::Status Folder(const std::string& folder) {
    ABSL_RETURN_IF_ERROR(AddRule("folder", folder, 0, absl::ToUnixMillis(call_.now())));
    for (const CapturedSession& captured : all_) {
      bool within = IsWithin(captured.session.folder(), folder);
      if (!within) {
        ABSL_ASSIGN_OR_RETURN(const auto turns, LoadTurns(call_, captured.key));
        within = std::ranges::any_of(
            turns, [&](const capture::Turn& turn) { return IsWithin(turn.folder(), folder); });
      }
      if (within) ABSL_RETURN_IF_ERROR(EraseFamily(captured));
    }
    return absl::OkStatus();
  }

  absl::Status Period(int64_t from_ms, int64_t until_ms) {
    ABSL_RETURN_IF_ERROR(AddRule("period", "", from_ms, until_ms));
    for (const CapturedSession& captured : all_) {
      if (captured.session.started_ms() >= until_ms) continue;
      ABSL_ASSIGN_OR_RETURN(SessionRow row, RowOf(captured));
      const int64_t last_ms =
          std::max(captured.session.active_ms(), row.progress.cursor().scan().time_ms());
      if (last_ms < from_ms || last_ms == 0) continue;
      ABSL_RETURN_IF_ERROR(from_ms <= captured.session.started_ms() && last_ms < until_ms
                               ? EraseWhole(captured)
                               : Shorten(row, from_ms, until_ms));
    }
    return absl::OkStatus();
  }

  api::ForgetResult Result() && {
    for (const CapturedSession& captured : all_) {
      if (!erased_.contains(captured.key) && gone_ids_.contains(captured.session.origin_id())) {
        result_.add_forks(captured.session.id());
      }
    }
    result_.set_erased(!dry_run_);
    return std::move(result_);
  }

 private:
  absl::StatusOr<SessionRow> RowOf(const CapturedSession& captured) {
    ABSL_ASSIGN_OR_RETURN(auto row, FindSessionRow(call_, "session_key = ?", {captured.key}));
    return std::move(row).value();
  }

  absl::Status AddRule(std::string_view kind, std::string_view name, int64_t from_ms,
                       int64_t until_ms) {
    if (dry_run_) return absl::OkStatus();
    return call_.archive().Exec(
        "INSERT INTO capture_forgotten VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        {call_.caller().account_id, kind, name, from_ms, until_ms});
  }

  // With its subagents, its further files and its copies on other computers.
  absl::Status EraseFamily(const CapturedSession& captured) {
    if (erased_.contains(captured.key)) return absl::OkStatus();
    const capture::Session& session = captured.session;
    ABSL_ASSIGN_OR_RETURN(const SessionRow row, RowOf(captured));
    const bool own_conversation = session.conversation_id() != session.parent_id();
    const std::string& id = own_conversation ? session.conversation_id() : row.progress.name().id();
    ABSL_RETURN_IF_ERROR(AddRule("session", id, 0, 0));
    ABSL_RETURN_IF_ERROR(EraseWhole(captured));
    gone_ids_.insert(id);
    for (const CapturedSession& other : all_) {
      if (other.session.parent_id() == id || other.session.conversation_id() == id ||
          other.session.id().substr(0, other.session.id().find('~')) == id) {
        ABSL_RETURN_IF_ERROR(EraseFamily(other));
      }
    }
    return absl::OkStatus();
  }

  absl::Status EraseWhole(const CapturedSession& captured) {
    erased_.insert(captured.key);
    if (captured.session.conversation_id() != captured.session.parent_id()) {
      conversations_.insert(captured.session.conversation_id());
    }
    result_.add_sessions(captured.session.id());
    result_.set_turns(result_.turns() + captured.session.turn_count());
    if (dry_run_) return absl::OkStatus();
    return Erase(call_, {.key = captured.key,
                         .session = captured.session,
                         .whole_session = true,
                         .forgotten = true});
  }

  // Turns that overlap the period go whole. The others keep their numbers.
  absl::Status Shorten(SessionRow& row, int64_t from_ms, int64_t until_ms) {
    const capture::Session& session = row.progress.session();
    result_.add_shortened_sessions(session.id());
    ABSL_ASSIGN_OR_RETURN(const std::vector<capture::Turn> turns, LoadTurns(call_, row.key));
    for (size_t i = 0; i < turns.size(); ++i) {
      const capture::Turn& turn = turns[i];
      const int64_t ended_ms = turn.ended_ms() > 0 ? turn.ended_ms() : session.active_ms();
      if (turn.started_ms() >= until_ms || ended_ms < from_ms) continue;
      result_.set_turns(result_.turns() + 1);
      if (dry_run_) continue;
      auto& gone = *row.progress.mutable_cursor()->mutable_scan()->add_forgotten_turns();
      gone.set_number(turn.number());
      gone.set_begin_offset(turn.begin_offset());
      gone.set_end_offset(i + 1 < turns.size() ? turns[i + 1].begin_offset() : session.bytes());
      ABSL_RETURN_IF_ERROR(
          Erase(call_, {row.key, session, turn.number(), turn.number(), false, true}));
    }
    row.progress.set_stale(true);
    row.progress.set_revision(row.progress.revision() + 1);
    return dry_run_ ? absl::OkStatus() : SaveSessionRow(call_, row);
  }

  Call& call_;
  bool dry_run_;
  std::vector<CapturedSession> all_;
  std::set<int64_t> erased_;
  std::set<std::string> gone_ids_;
  std::set<std::string> conversations_;  // Those that go whole.
  api::ForgetResult result_;
};

}  // namespace

absl::StatusOr<api::ForgetResult> Forget(Call& call, const api::ForgetRequest& request) {
  const bool period = request.has_since() || request.has_until();
  const int kinds =
      (period ? 1 : 0) + (request.session().empty() ? 0 : 1) + (request.folder().empty() ? 0 : 1);
  if (kinds != 1) {
    return UsageError(
        "Name one thing to forget: a session, a folder or a time.",
        "Use: yield forget ID, yield forget --folder DIR, or yield forget --since 2h");
  }
  ABSL_ASSIGN_OR_RETURN(auto all, SelectCapturedSessions(call, "1 = 1 ORDER BY session_key", {}));
  Forgetting forgetting(call, request.dry_run(), std::move(all));
  ForgetScope scope{.session = std::string(absl::StripAsciiWhitespace(request.session())),
                    .folder = request.folder()};
  if (period) {
    scope.since = FromTimestamp(request.since());
    scope.until =
        request.has_until() ? std::min(FromTimestamp(request.until()), call.now()) : call.now();
    if (!scope.is_period()) {
      return UsageError("That period is empty, or has not begun.",
                        "Give a --since before --until. To keep the future out, use yield pause.");
    }
  }
  std::set<std::string> known;
  for (const ForgetObserver& observer : Registered<ForgetObserver>::All()) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> found, observer.find(call, scope));
    known.insert(found.begin(), found.end());
  }
  if (period || !scope.folder.empty()) {
    ABSL_RETURN_IF_ERROR(
        period ? forgetting.Period(absl::ToUnixMillis(scope.since), absl::ToUnixMillis(scope.until))
               : forgetting.Folder(scope.folder));
    ABSL_RETURN_IF_ERROR(forgetting.Uncaptured(std::move(known), /*for_good=*/!period));
  } else {
    ABSL_RETURN_IF_ERROR(forgetting.Session(scope.session, std::move(known)));
  }
  if (!request.dry_run()) {
    for (const ForgetObserver& observer : Registered<ForgetObserver>::All()) {
      call.AtEnd([observer, scope, gone = forgetting.conversations()](Call& end) {
        return observer.erase(end, scope, gone);
      });
    }
    call.ScrubAfterCommit();
  }
  return std::move(forgetting).Result();
}

absl::Status AddForgetRules(Call& call, capture::Inventory& inventory) {
  return call.archive().ForEach(
      "SELECT kind, name, from_ms, until_ms FROM capture_forgotten WHERE account_id = ?",
      {call.caller().account_id}, [&](const SqlRow& row) {
        inventory.set_rules_version(inventory.rules_version() + 1);
        if (row.Text(0) == "session") {
          inventory.add_forgotten_ids(row.Text(1));
        } else if (row.Text(0) == "folder") {
          capture::ForgottenFolder& folder = *inventory.add_forgotten_folders();
          folder.set_folder(row.Text(1));
          folder.set_until_ms(row.Int(3));
        } else {
          capture::Period& period = *inventory.add_forgotten_periods();
          period.set_from_ms(row.Int(2));
          period.set_until_ms(row.Int(3));
        }
        return absl::OkStatus();
      });
}

}  // namespace yoke::capture_functions
