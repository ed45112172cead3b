#include "yoke/engine/messages/messages.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/secrets/secrets.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/events/paging.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/items/items.h"
#include "yoke/engine/messages/delivery.h"
#include "yoke/engine/projects/projects.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke {
namespace {

constexpr size_t kMaxBodyBytes = 16384;
constexpr int64_t kMaxUndelivered = 100;  // From one account to one address.
constexpr absl::Duration kRetention = absl::Hours(365 * 24);

// `account_id` is the sender's, and `detail` is the whole api::Mail.
constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE messages (
    n SERIAL_KEY,
    id TEXT NOT NULL UNIQUE,
    account_id TEXT NOT NULL,
    from_session TEXT NOT NULL,
    idempotency_key TEXT,
    project_id TEXT NOT NULL,
    address TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    to_account TEXT NOT NULL DEFAULT '',
    to_session TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL DEFAULT '',
    undelivered INTEGER NOT NULL DEFAULT 0,
    detail BLOB,
    UNIQUE (account_id, idempotency_key));
  CREATE INDEX messages_by_age ON messages (sent_at, id);
  CREATE INDEX messages_for_session ON messages (to_account, to_session) WHERE undelivered = 1;
  CREATE INDEX messages_for_address ON messages (project_id, address) WHERE undelivered = 1)"}};

// One that the caller's account sent or received.
absl::StatusOr<api::Mail> FindMail(Call& call, std::string_view reference) {
  const std::string start = absl::AsciiStrToLower(absl::StripAsciiWhitespace(reference));
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Mail> found,
      mail::Select(call, "id >= ?1 AND id < ?2 AND ?3 IN (account_id, to_account) LIMIT 2",
                   {start, start + "~", call.caller().account_id}));
  if (found.size() == 1 && !start.empty()) return std::move(found[0]);
  return Refusal(
      found.size() > 1 ? "message_ambiguous" : "message_not_found",
      absl::StrCat("You have ", found.size() > 1 ? "more than one" : "no",
                   " message whose id starts with \"", Ellipsize(OneLine(start), 60), "\"."),
      "Use an id from: yoke messages list --all", absl::StatusCode::kNotFound);
}

absl::StatusOr<api::Mail> Presented(Call& call, std::string_view reference) {
  ABSL_ASSIGN_OR_RETURN(api::Mail found, FindMail(call, reference));
  ABSL_RETURN_IF_ERROR(mail::Present(call, found));
  return found;
}

// Sets the address and the project, and the recipient if there is one now.
absl::Status Address(Call& call, const api::SayRequest& request, api::Mail& message) {
  if (!request.session().empty() + !request.item().empty() + request.steering() != 1) {
    return UsageError("A message needs exactly one address.",
                      "Pass --session ID, --item PREFIX-N or --steering.");
  }
  if (!request.session().empty()) {
    ABSL_ASSIGN_OR_RETURN(const api::Session session, ResolveSession(call, request.session()));
    if (session.has_terminated_at()) {
      return Refusal("session_terminated",
                     absl::StrCat("Session ", session.id(), " was terminated."),
                     "Write to its item instead, with --item PREFIX-N.");
    }
    message.set_address("session");
    message.set_project_id(session.project_id());
    message.set_recipient_account_id(session.account_id());
    message.set_recipient_session_id(session.id());
    return absl::OkStatus();
  }
  if (request.steering()) {
    ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project()));
    message.set_address(kSteeringSeat);
    message.set_project_id(project.id());
  } else {
    ABSL_ASSIGN_OR_RETURN(const api::Item item, ResolveItem(call, request.item()));
    if (const absl::Status closed = CheckStartable(item); RefusalCode(closed) == "item_closed") {
      return Refusal("item_closed", absl::StrCat(closed.message(), " Nobody will claim it again."),
                     absl::StrCat("Write to its last holder with --session ID, from: yoke claims "
                                  "work list --all --item ",
                                  item.ref()));
    }
    message.set_address(item.ref());
    message.set_project_id(item.project_id());
  }
  ABSL_ASSIGN_OR_RETURN(const std::optional<api::Claim> claim,
                        LiveClaim(call, message.project_id(), message.address()));
  if (claim) {
    message.set_recipient_account_id(claim->account_id());
    message.set_recipient_session_id(claim->session_id());
  }
  return absl::OkStatus();
}

absl::StatusOr<api::Mail> Say(Call& call, const api::SayRequest& request) {
  const std::string& account = call.caller().account_id;
  api::Mail message;
  message.set_body(ValidUtf8(absl::StripAsciiWhitespace(request.text())));
  if (message.body().empty() || message.body().size() > kMaxBodyBytes) {
    return Refusal("message_invalid", "A message needs from 1 to 16,384 bytes.",
                   "Put a long text in an item's body or a file, and name that.",
                   absl::StatusCode::kInvalidArgument);
  }
  std::optional<std::string> key;
  if (!request.idempotency_key().empty()) {
    key = Sha256Hex(request.idempotency_key());
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<api::Mail> sent,
        mail::Select(call, "account_id = ? AND idempotency_key = ?", {account, *key}));
    if (!sent.empty() && sent[0].body() == message.body()) return Presented(call, sent[0].id());
    if (!sent.empty()) {
      return Refusal("idempotency_key_reused", "That key was used for a different message.",
                     "Use a new key.", absl::StatusCode::kAlreadyExists);
    }
  }
  ABSL_RETURN_IF_ERROR(Address(call, request, message));
  ABSL_ASSIGN_OR_RETURN(
      const int64_t backlog,
      call.db().QueryInt(
          absl::StrCat("SELECT COUNT(*) FROM messages WHERE ", mail::kIsUndelivered,
                       " AND project_id = ? AND address = ? AND to_session = ? AND "
                       "account_id || '' = ?"),
          {message.project_id(), message.address(), message.recipient_session_id(), account}));
  if (backlog >= kMaxUndelivered) {
    return Refusal(
        "mailbox_full", "100 of your messages already wait there.",
        "See why with yoke messages list, or withdraw some with yoke messages cancel ID.",
        absl::StatusCode::kResourceExhausted);
  }
  message.set_id(NewUuid());
  message.set_sender_account_id(account);
  *message.mutable_sent_at() = ToTimestamp(call.now());
  ABSL_ASSIGN_OR_RETURN(*message.mutable_sender_session_id(), CallingSessionId(call));
  ABSL_ASSIGN_OR_RETURN(*message.mutable_sender(), DescribeCaller(call));
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "INSERT INTO messages (id, account_id, from_session, idempotency_key, project_id, address, "
      "sent_at) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
      {message.id(), account, message.sender_session_id(), key, message.project_id(),
       message.address(), call.now()}));
  ABSL_RETURN_IF_ERROR(mail::Record(call, message, "MessageSent"));
  const std::string to_account = message.recipient_account_id();
  const std::string to_session = message.recipient_session_id();
  ABSL_RETURN_IF_ERROR(to_account.empty() ? mail::AwaitHolder(call, message)
                                          : mail::Route(call, message, to_account, to_session));
  return Presented(call, message.id());
}

absl::StatusOr<api::Mail> GetMail(Call& call, const api::MailRequest& request) {
  return Presented(call, request.id());
}

absl::StatusOr<api::MailPage> ListMail(Call& call, const api::ListMailRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const PageStart start, StartPage(request.limit(), request.cursor()));
  ABSL_ASSIGN_OR_RETURN(std::string session_id, CallingSessionId(call));
  std::string where = "?1 IN (account_id, to_account) AND (sent_at, id) < (?2, ?3)";
  if (request.session().empty()) {
    where += " AND ?4 IN ('', from_session, to_session)";
  } else {
    ABSL_ASSIGN_OR_RETURN(const api::Session session, ResolveSession(call, request.session()));
    session_id = session.id();
    where += " AND to_session = ?4";
  }
  if (!request.all()) where += " AND state NOT IN ('acknowledged', 'expired', 'cancelled')";
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Mail> found,
      mail::Select(call, where + " ORDER BY sent_at DESC, id DESC LIMIT ?5",
                   {call.caller().account_id, start.rank, start.key, session_id, start.size + 1}));
  api::MailPage page;
  if (std::ssize(found) > start.size) {
    found.pop_back();
    page.set_next_cursor(
        PageCursor(absl::ToUnixMillis(FromTimestamp(found.back().sent_at())), found.back().id()));
  }
  for (api::Mail& message : found) {
    if (!request.all() && message.state() == "expired") continue;
    ABSL_RETURN_IF_ERROR(mail::Present(call, message));
    *page.add_messages() = std::move(message);
  }
  return page;
}

absl::Status Settle(Call& call, api::Mail& message, std::string_view state,
                    std::string_view event) {
  if (message.wake_attempts() > 0 && (state == "injected" || state == "acknowledged")) {
    message.set_wake_outcome("wake_delivered");
  }
  message.set_state(state);
  ABSL_RETURN_IF_ERROR(mail::Save(call, message));
  if (!message.recipient_account_id().empty()) {
    ABSL_RETURN_IF_ERROR(
        ResolveInInbox(call, message.recipient_account_id(), mail::InboxKey(message)));
  }
  return mail::Record(call, message, event);
}

absl::StatusOr<api::Mail> Acknowledge(Call& call, const api::MailRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Mail message, FindMail(call, request.id()));
  ABSL_ASSIGN_OR_RETURN(const std::string session_id, CallingSessionId(call));
  if (message.recipient_account_id() != call.caller().account_id ||
      (!session_id.empty() &&
       (session_id != message.recipient_session_id() || message.state() == "in_inbox"))) {
    return Refusal("message_not_yours", "Only a message's recipient can acknowledge it.",
                   absl::StrCat("Its sender can withdraw it: yoke messages cancel ", message.id()),
                   absl::StatusCode::kPermissionDenied);
  }
  if (message.state() != "acknowledged" && message.state() != "cancelled") {
    *message.mutable_acknowledged_at() = ToTimestamp(call.now());
    ABSL_RETURN_IF_ERROR(Settle(call, message, "acknowledged", "MessageAcknowledged"));
  }
  return Presented(call, message.id());
}

absl::StatusOr<api::Mail> Cancel(Call& call, const api::MailRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Mail message, FindMail(call, request.id()));
  if (message.sender_account_id() != call.caller().account_id) {
    return Refusal("message_not_yours", "Only a message's sender can withdraw it.",
                   absl::StrCat("Acknowledge it: yoke messages acknowledge ", message.id()),
                   absl::StatusCode::kPermissionDenied);
  }
  if (message.state() == "injected" || message.state() == "acknowledged") {
    return Refusal("message_delivered", "That message has been delivered.",
                   "Send a correction with yoke say.");
  }
  if (message.state() != "cancelled") {
    ABSL_RETURN_IF_ERROR(Settle(call, message, "cancelled", "MessageCancelled"));
  }
  return Presented(call, message.id());
}

absl::StatusOr<api::SessionBriefs> Poll(Call& call, const api::PollBriefsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::SessionBriefs briefs, BriefSessions(call));
  if (briefs.digest() == request.known_digest()) {
    call.WaitFor(SessionsTopic(call.caller().machine_id), FromDurationMessage(request.patience()));
  }
  return briefs;
}

absl::Status ExpireMail(Call& call) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Mail> old,
      mail::Select(call, absl::StrCat(mail::kIsUndelivered, " AND sent_at + 0 <= ? LIMIT 500"),
                   {call.now() - mail::kLifetime}));
  for (api::Mail& message : old) {
    ABSL_RETURN_IF_ERROR(Settle(call, message, "expired", "MessageExpired"));
  }
  return call.db().Exec("DELETE FROM messages WHERE sent_at < ?", {call.now() - kRetention});
}

const Registered<Domain> kDomain({
    .name = "messages",
    .migrations = kMigrations,
    .functions =
        {
            {"messages.send", {Access::kAccount, Effect::kWrites}, &Say},
            {"messages.get", {Access::kAccount, Effect::kReads}, &GetMail},
            {"messages.list", {Access::kAccount, Effect::kReads}, &ListMail},
            {"messages.acknowledge", {Access::kAccount, Effect::kWrites}, &Acknowledge},
            {"messages.cancel", {Access::kAccount, Effect::kWrites}, &Cancel},
            {"messages.poll", {Access::kAccount, Effect::kReads}, &Poll},
        },
    .sweeps = {{absl::Minutes(10), Effect::kWrites, &ExpireMail}},
});

}  // namespace

absl::StatusOr<api::SessionBriefs> BriefSessions(Call& call, std::string_view session_id) {
  const std::string& account = call.caller().account_id;
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> rows,
      session_id.empty()
          ? call.db().Query(
                "SELECT id, detail FROM sessions WHERE engaged = 1 AND machine_id = ?1 AND "
                "account_id || '' = ?2 UNION SELECT id, detail FROM sessions WHERE id IN (SELECT "
                "to_session FROM messages WHERE undelivered = 1 AND to_account = ?2) AND "
                "machine_id "
                "= ?1 AND account_id || '' = ?2 ORDER BY 1",
                {call.caller().machine_id, account})
          : call.db().Query("SELECT id, detail FROM sessions WHERE id = ? AND account_id = ?",
                            {session_id, account}));
  api::SessionBriefs briefs;
  for (const SqlRow& row : rows) {
    const api::Session session = ParseSession(row.Text(1), call.now());
    api::SessionBrief& brief = *briefs.add_briefs();
    brief.set_session_id(session.id());
    brief.set_parked_ms(absl::ToUnixMillis(FromTimestamp(session.parked_at())));
    brief.set_holds_claim(!session.claims().empty());
    for (const std::string& target : session.claims()) {
      ABSL_ASSIGN_OR_RETURN(
          const std::optional<SqlRow> item,
          call.db().QueryRow("SELECT title FROM items WHERE ref = ? AND lane = 'open'", {target}));
      if (!item) continue;
      api::SessionBrief::Work& work = *brief.add_unfinished();
      work.set_ref(target);
      work.set_title(item->Text(0));
    }
    ABSL_ASSIGN_OR_RETURN(std::vector<api::Mail> pending,
                          mail::PendingFor(call, account, session.id()));
    for (api::Mail& message : pending) {
      if (message.sender_account_id() != account) message.set_body(MaskSecrets(message.body()));
      *brief.add_mail() = std::move(message);
    }
  }
  briefs.set_digest(Sha256Hex(briefs.SerializeAsString()));
  return briefs;
}

absl::Status MarkInjected(Call& call, std::string_view message_id, std::string_view session_id) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Mail> found,
      mail::Select(call, "id = ? AND to_account = ? AND to_session = ? AND state = 'pending'",
                   {message_id, call.caller().account_id, session_id}));
  if (found.empty()) return absl::OkStatus();
  *found[0].mutable_injected_at() = ToTimestamp(call.now());
  return Settle(call, found[0], "injected", "MessageInjected");
}

absl::StatusOr<std::vector<api::Mail>> UndeliveredMail(Call& call, std::string_view project_id) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Mail> found,
      mail::Select(call,
                   absl::StrCat(mail::kIsUndelivered,
                                " AND project_id = ? AND sent_at + 0 > ? ORDER BY n + 0 LIMIT 100"),
                   {project_id, call.now() - mail::kLifetime}));
  for (api::Mail& message : found) ABSL_RETURN_IF_ERROR(mail::Present(call, message));
  return found;
}

absl::StatusOr<std::vector<api::Mail>> UnacknowledgedMail(Call& call) {
  ABSL_ASSIGN_OR_RETURN(const std::string session_id, CallingSessionId(call));
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Mail> found,
      mail::Select(
          call,
          absl::StrCat("to_account = ? AND sent_at > ? AND ",
                       session_id.empty() ? "? = '' AND state = 'in_inbox'"
                                          : "to_session = ? AND state IN ('pending', 'injected')",
                       " ORDER BY sent_at, n LIMIT 20"),
          {call.caller().account_id, call.now() - mail::kLifetime, session_id}));
  for (api::Mail& message : found) ABSL_RETURN_IF_ERROR(mail::Present(call, message));
  return found;
}

absl::StatusOr<int> WithdrawMail(Call& call, const api::Session& session) {
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Mail> pending,
                        mail::PendingFor(call, session.account_id(), session.id()));
  int cancelled = 0;
  for (api::Mail& message : pending) {
    const bool personal = message.address() == "session";
    cancelled += personal;
    ABSL_RETURN_IF_ERROR(personal ? Settle(call, message, "cancelled", "MessageCancelled")
                                  : mail::AwaitHolder(call, message));
  }
  return cancelled;
}

}  // namespace yoke
