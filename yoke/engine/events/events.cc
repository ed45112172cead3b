#include "yoke/engine/events/events.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/events/events.pb.h"
#include "yoke/api/items/items.pb.h"
#include "yoke/api/sessions/sessions.pb.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/events/paging.h"
#include "yoke/engine/projects/projects.h"

namespace yoke {
namespace {

constexpr std::string_view kSeverities[] = {"DEBUG", "INFO", "STATUS", "WARN", "ERROR", "FATAL"};
constexpr int kRoutineDays = 30;
constexpr int kOtherDays = 365;
constexpr int kSweepBatch = 5000;

// `scope` is who sees the row: a project's id, or else the account's.
constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE events (
    n SERIAL_KEY,
    account_id TEXT NOT NULL,
    scope TEXT NOT NULL,
    at INTEGER NOT NULL,
    name TEXT NOT NULL,
    severity INTEGER NOT NULL,
    session_id TEXT,
    episode INTEGER NOT NULL,
    item TEXT,
    duration_ms INTEGER,
    summary TEXT NOT NULL);
  CREATE INDEX events_by_severity ON events (scope, severity, at, n);
  CREATE INDEX events_by_name ON events (scope, name, at, n);
  CREATE INDEX events_by_session ON events (session_id, at, n) WHERE session_id IS NOT NULL;
  CREATE INDEX events_by_item ON events (item, at, n) WHERE item IS NOT NULL;
  CREATE TABLE episodes (
    account_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    episode INTEGER NOT NULL,
    PRIMARY KEY (account_id, session_id)))"}};

SqlValue OrNull(std::string_view text) { return text.empty() ? SqlValue(std::nullopt) : text; }

struct Conditions {
  Conditions& And(std::string_view condition, SqlArgs values) {
    absl::StrAppend(&sql, sql.empty() ? "" : " AND ", condition);
    args.insert(args.end(), values.begin(), values.end());
    return *this;
  }

  std::string sql;
  std::vector<SqlValue> args;
};

struct Scope {
  std::string id;
  std::string prefix;
};

absl::StatusOr<std::vector<Scope>> VisibleScopes(Call& call, std::string_view only_project) {
  if (!only_project.empty()) {
    ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, only_project));
    return std::vector<Scope>{{project.id(), project.prefix()}};
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Project> projects, CallerProjects(call));
  std::vector<Scope> scopes = {{call.caller().account_id, ""}};
  for (const api::Project& project : projects) scopes.push_back({project.id(), project.prefix()});
  return scopes;
}

// Each search walks one stretch of one index from its newest end, so that a page costs the same
// however many events there are. "|| ''" and "+ 0" keep the planner off the other indexes.
std::vector<Conditions> PlanSearches(const api::QueryEventsRequest& request,
                                     const std::vector<Scope>& scopes, const api::Session& session,
                                     const std::string& item) {
  const int64_t least =
      request.min_severity().empty()
          ? 0
          : std::ranges::find(kSeverities, request.min_severity()) - std::begin(kSeverities);
  Conditions common;
  if (request.has_since()) common.And("at >= ?", {FromTimestamp(request.since())});
  if (request.has_until()) common.And("at <= ?", {FromTimestamp(request.until())});
  if (least > 0) common.And("severity + 0 >= ?", {least});
  if (!request.event_name().empty()) common.And("name = ?", {request.event_name()});
  if (!item.empty()) common.And("item = ?", {item});
  if (!session.id().empty()) {
    common.And(item.empty() ? "session_id = ?" : "session_id || '' = ?", {session.id()});
    common.And("account_id = ?", {session.account_id()});
  }
  std::vector<Conditions> searches;
  if (!item.empty() || !session.id().empty()) {
    std::vector<SqlValue> ids;
    ids.reserve(scopes.size());
    for (const Scope& scope : scopes) ids.emplace_back(scope.id);
    return {common.And(absl::StrCat("scope || '' IN (", Placeholders(ids.size()), ")"), ids)};
  }
  for (const Scope& scope : scopes) {
    if (!request.event_name().empty()) {
      searches.emplace_back(common).And("scope = ?", {scope.id});
      continue;
    }
    for (int64_t severity = least; severity < std::ssize(kSeverities); ++severity) {
      searches.emplace_back(common).And("scope = ? AND severity = ?", {scope.id, severity});
    }
  }
  return searches;
}

void ReadEvent(const SqlRow& row, const std::vector<Scope>& scopes, api::Event& event) {
  *event.mutable_at() = ToTimestamp(row.Time(0));
  event.set_name(row.Text(2));
  event.set_severity(kSeverities[std::clamp<int64_t>(row.Int(3), 0, std::ssize(kSeverities) - 1)]);
  event.set_summary(row.Text(4));
  event.set_project(std::ranges::find(scopes, row.Text(5), &Scope::id)->prefix);
  event.set_session_id(row.Text(6));
  event.set_episode(static_cast<int32_t>(row.Int(7)));
  event.set_item(row.Text(8));
  if (!row.IsNull(9)) event.set_duration_ms(row.Int(9));
  event.set_account(row.Text(10));
}

absl::StatusOr<api::EventPage> QueryEvents(Call& call, const api::QueryEventsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const PageStart start, StartPage(request.limit(), request.cursor()));
  int64_t before = 0;
  if (!absl::SimpleAtoi(start.key, &before)) before = 0;
  if (request.current_episode() && request.session().empty()) {
    return UsageError("--current-episode is about one session.", "Add --session ID.");
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<Scope> scopes, VisibleScopes(call, request.project()));
  api::Session session;
  if (!request.session().empty()) {
    api::GetSessionRequest which;
    which.set_session(request.session());
    ABSL_RETURN_IF_ERROR(call.Invoke("sessions.get", which, session));
  }
  api::Item item;
  if (!request.item().empty()) {
    api::GetItemRequest which;
    which.set_item(request.item());
    ABSL_RETURN_IF_ERROR(call.Invoke("items.get", which, item));
  }

  api::EventPage page;
  page.set_retention(absl::StrCat("DEBUG and INFO events are kept for ", kRoutineDays,
                                  " days, the others for ", kOtherDays, "."));
  std::vector<SqlRow> rows;
  for (Conditions& search : PlanSearches(request, scopes, session, item.ref())) {
    if (request.current_episode()) {
      if (session.episode() > 1) {
        Conditions earlier = search;
        earlier.And("episode < ?", {session.episode()});
        ABSL_ASSIGN_OR_RETURN(
            const int64_t elided,
            call.db().QueryInt("SELECT COUNT(*) FROM events WHERE " + earlier.sql, earlier.args));
        page.set_elided_prior_episode_rows(elided);
      } else {
        page.set_elided_prior_episode_rows(0);
      }
      search.And("episode = ?", {session.episode()});
    }
    if (!request.cursor().empty()) search.And("(at, n) < (?, ?)", {start.rank, before});
    search.args.emplace_back(start.size + 1);
    ABSL_RETURN_IF_ERROR(call.db().ForEach(
        absl::StrCat("SELECT at, n, name, severity, summary, scope, session_id, episode, item, "
                     "duration_ms, (SELECT a.name FROM accounts a WHERE a.account_id = "
                     "events.account_id) FROM events WHERE ",
                     search.sql, " ORDER BY at DESC, n DESC LIMIT ?"),
        search.args, [&](SqlRow& row) {
          rows.push_back(std::move(row));
          return absl::OkStatus();
        }));
  }
  std::ranges::sort(rows, std::greater(),
                    [](const SqlRow& row) { return std::pair(row.Int(0), row.Int(1)); });
  if (std::ssize(rows) > start.size) {
    rows.resize(start.size);
    page.set_next_cursor(PageCursor(rows.back().Int(0), absl::StrCat(rows.back().Int(1))));
  }
  for (const SqlRow& row : rows) ReadEvent(row, scopes, *page.add_rows());
  return page;
}

absl::Status ExpireEvents(Call& call) {
  for (const auto& [severities, days] :
       {std::pair("0, 1", kRoutineDays), {"2, 3, 4, 5", kOtherDays}}) {
    ABSL_RETURN_IF_ERROR(call.db().Exec(
        absl::StrCat("DELETE FROM events WHERE n IN (SELECT n FROM events WHERE scope IN (SELECT "
                     "id FROM projects UNION SELECT account_id FROM accounts) AND severity IN (",
                     severities, ") AND at < ? LIMIT ?)"),
        {call.now() - days * absl::Hours(24), kSweepBatch}));
  }
  return absl::OkStatus();
}

const Registered<Domain> kDomain({
    .name = "events",
    .migrations = kMigrations,
    .functions = {{"events.query", {Access::kAccount, Effect::kReads}, &QueryEvents}},
    .sweeps = {{absl::Minutes(1), Effect::kWrites, &ExpireEvents}},
});

}  // namespace

absl::Status AppendEvent(Call& call, const NewEvent& event) {
  const std::string_view account =
      event.account_id.empty() ? call.caller().account_id : event.account_id;
  return call.db().Exec(
      "INSERT INTO events (account_id, scope, at, name, severity, session_id, episode, item, "
      "duration_ms, summary) VALUES (?1, ?2, ?3, ?4, ?5, ?6, COALESCE((SELECT episode FROM "
      "episodes WHERE account_id = ?1 AND session_id = ?7), 0), ?8, ?9, ?10)",
      {account, event.project_id.empty() ? account : event.project_id,
       event.at.value_or(call.now()), event.name, static_cast<int>(event.severity),
       OrNull(event.session_id), event.session_id, OrNull(event.item), event.duration_ms,
       Ellipsize(OneLine(event.summary), 500)});
}

absl::Status BeginEpisode(Call& call, std::string_view session_id, int episode) {
  return call.db().Exec(
      "INSERT INTO episodes VALUES (?, ?, ?) ON CONFLICT (account_id, session_id) "
      "DO UPDATE SET episode = excluded.episode",
      {call.caller().account_id, session_id, episode});
}

}  // namespace yoke
