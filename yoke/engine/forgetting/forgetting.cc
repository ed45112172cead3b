// What `yield forget` erases besides captured data: the trail that a session left in coordination.
// It reaches into other domains' tables, so that the whole rule can be read in one place.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/timestamp.h"
#include "yoke/engine/capture/forgotten.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/events/events.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/sessions/sessions.h"
#include "yoke/engine/sessions/short_id.h"

namespace yoke {
namespace {

// A shorter id could be a part of some other text.
constexpr size_t kMinNameBytes = 8;

absl::StatusOr<std::vector<std::string>> FindSessions(Call& call, const ForgetScope& scope) {
  std::vector<std::string> ids;
  const std::string start = absl::AsciiStrToLower(scope.session);
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      "SELECT detail FROM sessions WHERE account_id = ?", {call.caller().account_id},
      [&](const SqlRow& row) {
        const api::Session session = ParseSession(row.Text(0), call.now());
        if ((!start.empty() && absl::StartsWithIgnoreCase(session.id(), start)) ||
            (!scope.folder.empty() && IsWithin(session.directory(), scope.folder)) ||
            (scope.is_period() && FromTimestamp(session.started_at()) >= scope.since &&
             FromTimestamp(session.active_at()) < scope.until)) {
          ids.push_back(session.id());
        }
        return absl::OkStatus();
      }));
  return ids;
}

class Trail {
 public:
  explicit Trail(Call& call) : call_(call), db_(call.db()), account_(call.caller().account_id) {}

  absl::Status EraseSession(const std::string& id) {
    ABSL_RETURN_IF_ERROR(EraseFromInbox(call_, id));
    ABSL_RETURN_IF_ERROR(EraseEvents("session_id = ? AND account_id = ?", {id, account_}));
    ABSL_ASSIGN_OR_RETURN(const std::optional<api::Session> session,
                          LoadSession(call_, account_, id));
    ABSL_ASSIGN_OR_RETURN(const bool launched, EraseLaunches(id));
    if (!session && !launched) return absl::OkStatus();
    Name(ShortSessionId(id));
    ABSL_RETURN_IF_ERROR(
        EraseMessages("(account_id = ?1 AND from_session = ?2) OR (to_account = ?1 AND "
                      "to_session = ?2)",
                      {account_, id}));
    if (!session) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(db_.Exec(
        "UPDATE claims SET session_id = '', reason = '' WHERE project_id = ? AND account_id = ? "
        "AND session_id = ? AND released_at IS NOT NULL",
        {session->project_id(), account_, id}));
    ABSL_RETURN_IF_ERROR(
        db_.Exec("UPDATE item_progress SET author = ? WHERE account_id = ? AND author = ?",
                 {session->account(), account_, DescribeActor(session->account(), id)}));
    call_.Notify(SessionsTopic(session->machine_id()));
    return EraseRecord(*session);
  }

  absl::Status ErasePeriod(absl::Time since, absl::Time until) {
    const SqlValue period[] = {account_, since, until};
    ABSL_RETURN_IF_ERROR(EraseMessages(
        "account_id = ? AND from_session <> '' AND sent_at >= ? AND sent_at < ?", period));
    return EraseEvents("account_id = ? AND session_id IS NOT NULL AND at >= ? AND at < ?", period);
  }

  // Erases the texts that mention something erased so far.
  absl::Status EraseMentions() {
    if (names_.empty()) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(ChangeMentioning(
        absl::StrCat("SELECT n, summary FROM events WHERE scope IN (SELECT project_id FROM "
                     "project_members WHERE account_id = ?1 UNION SELECT ?1) AND severity >= ",
                     static_cast<int>(Severity::kStatus)),
        "UPDATE events SET summary = '' WHERE n = ?"));
    ABSL_RETURN_IF_ERROR(ChangeMentioning(
        "SELECT n, subject || body || command FROM inbox_entries WHERE account_id = ?",
        "DELETE FROM inbox_entries WHERE n = ?"));
    // The row stays, so that a repeated request is still not carried out twice.
    ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> answers,
                          Mentioning("SELECT request_id, response FROM answered_requests WHERE "
                                     "account_id = ? AND LENGTH(response) > 0"));
    for (const SqlRow& answer : answers) {
      ABSL_RETURN_IF_ERROR(db_.Exec(
          "UPDATE answered_requests SET response = ? WHERE account_id = ? AND request_id = ?",
          {Blob{}, account_, answer.Text(0)}));
    }
    return absl::OkStatus();
  }

 private:
  void Name(std::string_view name) {
    if (name.size() >= kMinNameBytes) names_.emplace(name);
  }

  // The rows whose second column holds a name. `query` takes the account.
  absl::StatusOr<std::vector<SqlRow>> Mentioning(std::string_view query) {
    std::vector<SqlRow> rows;
    ABSL_RETURN_IF_ERROR(db_.ForEach(query, {account_}, [&](SqlRow& row) {
      const auto held = [&](const std::string& name) {
        return absl::StrContains(row.Text(1), name);
      };
      if (std::ranges::any_of(names_, held)) rows.push_back(std::move(row));
      return absl::OkStatus();
    }));
    return rows;
  }

  absl::Status ChangeMentioning(std::string_view query, std::string_view change) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> rows, Mentioning(query));
    for (const SqlRow& row : rows) ABSL_RETURN_IF_ERROR(db_.Exec(change, {row.Int(0)}));
    return absl::OkStatus();
  }

  // What happened to an item is its project's history, so such an event loses only its author.
  absl::Status EraseEvents(std::string_view condition, SqlArgs args) {
    ABSL_RETURN_IF_ERROR(
        db_.Exec(absl::StrCat("DELETE FROM events WHERE item IS NULL AND ", condition), args));
    return db_.Exec(
        absl::StrCat("UPDATE events SET session_id = NULL, episode = 0, summary = '' WHERE ",
                     condition),
        args);
  }

  absl::Status EraseMessages(std::string_view condition, SqlArgs args) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> messages,
                          db_.Query(absl::StrCat("DELETE FROM messages WHERE ", condition,
                                                 " RETURNING id, to_account, to_session"),
                                    args));
    for (const SqlRow& message : messages) {
      Name(message.Text(0).substr(0, kMinNameBytes));
      ABSL_RETURN_IF_ERROR(NotifySession(call_, message.Text(1), message.Text(2)));
      const std::string subject = absl::StrCat("message:", message.Text(0));
      ABSL_RETURN_IF_ERROR(ResolveInInbox(call_, "", subject));
      ABSL_RETURN_IF_ERROR(db_.Exec("DELETE FROM inbox_entries WHERE subject = ?", {subject}));
    }
    return absl::OkStatus();
  }

  // A launch holds the session's first prompt and last answer. Returns whether there was one.
  absl::StatusOr<bool> EraseLaunches(const std::string& session_id) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> launches,
                          db_.Query("DELETE FROM launches WHERE session_id = ? AND account_id = ? "
                                    "AND ended = 1 RETURNING id",
                                    {session_id, account_}));
    for (const SqlRow& launch : launches) {
      Name(launch.Text(0).substr(0, kMinNameBytes));
      ABSL_RETURN_IF_ERROR(
          db_.Exec("DELETE FROM launch_tasks WHERE launch_id = ?", {launch.Text(0)}));
    }
    return !launches.empty();
  }

  // A holder or a worker keeps what a paused session would send: its id, agent, process and state.
  absl::Status EraseRecord(api::Session session) {
    ABSL_ASSIGN_OR_RETURN(const auto claims, ClaimsOfSession(call_, account_, session.id()));
    ABSL_ASSIGN_OR_RETURN(
        const int64_t launches,
        db_.QueryInt("SELECT COUNT(*) FROM launches WHERE session_id = ? AND host_account_id = ?",
                     {session.id(), account_}));
    if (claims.empty() && launches == 0) {
      const SqlValue which[] = {session.id(), account_};
      ABSL_RETURN_IF_ERROR(
          db_.Exec("DELETE FROM episodes WHERE session_id = ? AND account_id = ?", which));
      return db_.Exec("DELETE FROM sessions WHERE id = ? AND account_id = ?", which);
    }
    session.clear_directory();
    session.clear_requested();
    session.clear_served();
    session.clear_tool();
    session.clear_waiting_for();
    session.clear_mode_reason();
    session.clear_keepalive_reason();
    return SaveSession(call_, session);
  }

  Call& call_;
  Transaction& db_;
  const std::string& account_;
  std::set<std::string> names_;  // The starts of the ids of what was erased.
};

absl::Status EraseTrail(Call& call, const ForgetScope& scope,
                        const std::set<std::string>& conversations) {
  Trail trail(call);
  for (const std::string& id : conversations) ABSL_RETURN_IF_ERROR(trail.EraseSession(id));
  if (scope.is_period()) ABSL_RETURN_IF_ERROR(trail.ErasePeriod(scope.since, scope.until));
  return trail.EraseMentions();
}

const Registered<ForgetObserver> kObserver({.find = &FindSessions, .erase = &EraseTrail});

}  // namespace
}  // namespace yoke
