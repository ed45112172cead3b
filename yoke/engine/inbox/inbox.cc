#include "yoke/engine/inbox/inbox.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/id.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "xxhash.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

using Level = InboxPost::Level;

constexpr int kMaxListed = 500;
constexpr absl::Duration kKeptAfterExpiry = absl::Hours(720);

// An entry is resolved from `expires_at` on; resolving it sooner moves that time.
constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE inbox_entries (
    n SERIAL_KEY,
    id TEXT NOT NULL UNIQUE,
    account_id TEXT NOT NULL,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    level INTEGER NOT NULL,
    body TEXT NOT NULL,
    command TEXT NOT NULL,
    session_ids TEXT NOT NULL,
    was_read INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    UNIQUE (subject, account_id));
  CREATE INDEX inbox_entries_by_expiry ON inbox_entries (account_id, expires_at))"}};

std::string Topic(std::string_view account_id) { return absl::StrCat("inbox-", account_id); }

api::InboxEntry EntryOf(const SqlRow& row, absl::Time now) {
  api::InboxEntry entry;
  const auto level = static_cast<Level>(row.Int(2));
  entry.set_id(row.Text(0));
  entry.set_kind(row.Text(1));
  entry.set_needs_you(level == Level::kNeedsYou);
  entry.set_has_result(level == Level::kResult);
  entry.set_text(row.Text(3));
  entry.set_command(row.Text(4));
  for (const std::string_view id : absl::StrSplit(row.Text(5), '\n', absl::SkipEmpty())) {
    entry.add_session_ids(id);
  }
  entry.set_read(row.Bool(6));
  *entry.mutable_created_at() = ToTimestamp(row.Time(7));
  entry.set_resolved(row.Time(8) <= now);
  if (level != Level::kNote && entry.command().empty()) {
    entry.set_command(absl::StrCat("yield inbox ack ", entry.id().substr(0, 8)));
    entry.set_resolved(entry.resolved() || entry.read());
  }
  return entry;
}

// The caller's entries that expire after `after`.
absl::StatusOr<api::Inbox> Select(Call& call, absl::Time after, std::string_view condition) {
  api::Inbox inbox;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      absl::StrCat("SELECT id, kind, level, body, command, session_ids, was_read, created_at, "
                   "expires_at FROM inbox_entries WHERE account_id = ? AND expires_at > ? ",
                   condition, " ORDER BY n DESC LIMIT ", kMaxListed),
      {call.caller().account_id, after}, [&](const SqlRow& row) {
        *inbox.add_entries() = EntryOf(row, call.now());
        return absl::OkStatus();
      }));
  const std::string bytes = inbox.SerializeAsString();
  inbox.set_revision(absl::StrCat(absl::Hex(XXH3_64bits(bytes.data(), bytes.size()))));
  return inbox;
}

absl::StatusOr<api::Inbox> ListInbox(Call& call, const api::ListInboxRequest& request) {
  return request.all() ? Select(call, absl::UnixEpoch(), "")
                       : Select(call, call.now(), "AND was_read = 0");
}

absl::StatusOr<api::Inbox> WatchInbox(Call& call, const api::WatchInboxRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Inbox inbox, ListInbox(call, {}));
  if (inbox.revision() == request.known_revision()) {
    call.WaitFor(Topic(call.caller().account_id), absl::Seconds(request.patience().seconds()));
  }
  return inbox;
}

absl::StatusOr<api::AckInboxResult> AckInbox(Call& call, const api::AckInboxRequest& request) {
  constexpr std::string_view kMark =
      "UPDATE inbox_entries SET was_read = 1 WHERE account_id = ? AND was_read = 0 AND ";
  const std::string& account = call.caller().account_id;
  int64_t marked = 0;
  if (request.ids().empty()) {
    ABSL_ASSIGN_OR_RETURN(
        marked, call.db().Change(absl::StrCat(kMark, "expires_at > ?"), {account, call.now()}));
  }
  for (const std::string& prefix : request.ids()) {
    ABSL_ASSIGN_OR_RETURN(const std::string id,
                          ResolveOwnId(call, call.db(), "inbox_entries", "entry", prefix,
                                       "List them with: yield inbox --all"));
    ABSL_ASSIGN_OR_RETURN(const int64_t changed,
                          call.db().Change(absl::StrCat(kMark, "id = ?"), {account, id}));
    marked += changed;
  }
  call.Notify(Topic(account));
  api::AckInboxResult result;
  result.set_marked(marked);
  return result;
}

absl::Status DropOldEntries(Call& call) {
  return call.db().Exec("DELETE FROM inbox_entries WHERE expires_at < ?",
                        {call.now() - kKeptAfterExpiry});
}

const Registered<Domain> kDomain({
    .name = "inbox",
    .migrations = kMigrations,
    .functions =
        {
            {"inbox.list", {Access::kAccount, Effect::kReads}, &ListInbox},
            {"inbox.watch", {Access::kAccount, Effect::kReads}, &WatchInbox},
            {"inbox.ack", {Access::kAccount, Effect::kWrites}, &AckInbox},
        },
    .sweeps = {{absl::Hours(6), Effect::kWrites, &DropOldEntries}},
});

}  // namespace

absl::Status PostToInbox(Call& call, const InboxPost& post) {
  const std::string& account = post.account_id.empty() ? call.caller().account_id : post.account_id;
  const std::string text = Ellipsize(OneLine(post.text), 1000);
  const std::string command = Printable(post.command);
  const std::string sessions = absl::StrJoin(post.session_ids, "\n");
  const int level = static_cast<int>(post.level);
  const absl::Time expires = call.now() + post.lifetime;
  call.Notify(Topic(account));

  ABSL_ASSIGN_OR_RETURN(
      const int64_t amended,
      call.db().Change(
          "UPDATE inbox_entries SET body = ?1, command = ?2, session_ids = ?3, "
          "level = ?4, expires_at = ?5 WHERE subject = ?6 AND account_id = ?7 AND "
          "kind = ?8 AND expires_at > ?9 AND level >= ?4 AND "
          "(was_read = 0 OR (body = ?1 AND command = ?2))",
          {text, command, sessions, level, expires, post.key, account, post.kind, call.now()}));
  if (amended > 0) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "DELETE FROM inbox_entries WHERE subject = ? AND account_id = ?", {post.key, account}));
  return call.db().Exec(
      "INSERT INTO inbox_entries (id, account_id, subject, kind, level, body, command, "
      "session_ids, was_read, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
      {NewUuid(), account, post.key, post.kind, level, text, command, sessions, call.now(),
       expires});
}

absl::Status ResolveInInbox(Call& call, std::string_view account_id, std::string_view key) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> accounts,
      call.db().Query("UPDATE inbox_entries SET expires_at = ?1 WHERE subject = ?2 AND "
                      "expires_at > ?1 AND (account_id = ?3 OR ?3 = '') RETURNING account_id",
                      {call.now(), key, account_id}));
  for (const SqlRow& account : accounts) call.Notify(Topic(account.Text(0)));
  return absl::OkStatus();
}

absl::Status EraseFromInbox(Call& call, std::string_view session_id) {
  const std::string& account = call.caller().account_id;
  call.Notify(Topic(account));
  // REPLACE changes a text only if it holds the other; the two stores share no other such test.
  return call.db().Exec(
      "DELETE FROM inbox_entries WHERE account_id = ?1 AND "
      "REPLACE(?2 || session_ids || ?2, ?2 || ?3 || ?2, '') <> ?2 || session_ids || ?2 AND "
      "session_ids <> ''",
      {account, "\n", session_id});
}

absl::StatusOr<api::Inbox> PendingInInbox(Call& call) {
  return Select(call, call.now(), "AND level > 0 AND (was_read = 0 OR command <> '')");
}

}  // namespace yoke
