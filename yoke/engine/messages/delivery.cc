#include "yoke/engine/messages/delivery.h"

#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/secrets/secrets.h"
#include "base/timestamp.h"
#include "yoke/engine/accounts/accounts.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/events/events.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/launches/jobs.h"
#include "yoke/engine/launches/listener.h"
#include "yoke/engine/sessions/sessions.h"
#include "yoke/engine/sessions/surface.h"

namespace yoke::mail {
namespace {

constexpr int kMaxWakes = 3;
constexpr std::string_view kWakeRequested = "wake_requested";

std::string BodyFor(const api::Mail& mail, std::string_view account_id) {
  return account_id == mail.sender_account_id() ? mail.body() : MaskSecrets(mail.body());
}

// The sender's grant decides, whoever's call it is that routes the message.
absl::StatusOr<bool> SenderMayReach(Call& call, const api::Mail& mail,
                                    const api::Session& session) {
  if (mail.sender_account_id() == session.account_id()) return true;
  ABSL_ASSIGN_OR_RETURN(
      const int64_t grants,
      call.db().QueryInt("SELECT COUNT(*) FROM machine_grants WHERE (grantee_id, machine_id, "
                         "account_id) = (?, ?, ?)",
                         {mail.sender_account_id(), session.machine_id(), session.account_id()}));
  return grants > 0;
}

absl::Status TellOwner(Call& call, const api::Mail& mail, std::string text) {
  return PostToInbox(call, {.account_id = mail.recipient_account_id(),
                            .key = InboxKey(mail),
                            .kind = "message",
                            .level = InboxPost::Level::kNeedsYou,
                            .text = std::move(text),
                            .command = absl::StrCat("yoke messages acknowledge ", mail.id()),
                            .lifetime = kLifetime});
}

// Resumes a stopped worker that has mail with attempts left. The prompt names the messages and the
// hook brings them, so that its receipt is what proves delivery.
absl::Status Wake(Call& call, const api::Session& session) {
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Mail> due,
                        PendingFor(call, session.account_id(), session.id()));
  std::erase_if(due, [](const api::Mail& mail) { return mail.wake_attempts() >= kMaxWakes; });
  if (due.empty()) return absl::OkStatus();
  const std::string ids =
      absl::StrJoin(due, ", ", [](std::string* out, const api::Mail& mail) { *out += mail.id(); });
  const absl::Status queued =
      QueueWake(call,
                {.account_id = session.account_id(),
                 .session_id = session.id(),
                 .prompt = absl::StrCat("You have mail: ", ids,
                                        ". If it is not shown to you, read it with `yoke "
                                        "messages get ID`. Act on it, then run `yoke messages "
                                        "acknowledge ID`."),
                 .process = {session.pid(), session.start_ticks()}})
          .status();
  ABSL_RETURN_IF_ERROR(call.db().status());
  const std::string refusal = RefusalCode(queued);
  if (refusal == "session_not_launched" || refusal == "native_turn_running")
    return absl::OkStatus();
  for (api::Mail& mail : due) {
    mail.set_wake_attempts(mail.wake_attempts() + 1);
    mail.set_wake_outcome(queued.ok() ? kWakeRequested : refusal);
    *mail.mutable_woken_at() = ToTimestamp(call.now());
    ABSL_RETURN_IF_ERROR(Save(call, mail));
    ABSL_RETURN_IF_ERROR(Record(call, mail, "WakeAttempted", mail.wake_outcome()));
  }
  return absl::OkStatus();
}

// Judges the wake that has just ended, and wakes again for mail that no hook took.
absl::Status AfterRun(Call& call, const LaunchEvent& event) {
  if (event.change != LaunchChange::kFinished) return absl::OkStatus();
  const api::Launch& launch = event.launch;
  ABSL_ASSIGN_OR_RETURN(const std::optional<api::Session> session,
                        LoadSession(call, event.host_account_id, launch.session_id()));
  if (!session || launch.runs().empty()) return absl::OkStatus();
  const std::string& ending = launch.runs().rbegin()->state();
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Mail> missed,
                        PendingFor(call, session->account_id(), session->id()));
  for (api::Mail& mail : missed) {
    if (mail.wake_outcome() != kWakeRequested) continue;
    mail.set_wake_outcome(ending == "succeeded" ? "turn_without_injection" : "wake_" + ending);
    ABSL_RETURN_IF_ERROR(Save(call, mail));
    ABSL_RETURN_IF_ERROR(Record(call, mail, "WakeFailed", mail.wake_outcome()));
    if (mail.wake_attempts() < kMaxWakes) continue;
    ABSL_RETURN_IF_ERROR(TellOwner(
        call, mail,
        absl::StrCat("Session ", session->id(), " did not take a message in ", kMaxWakes,
                     " wakes (", mail.wake_outcome(), "). See: yoke launch get ", launch.id())));
  }
  // Somebody stopped it on purpose.
  return ending == "cancelled" ? absl::OkStatus() : Wake(call, *session);
}

absl::Status FollowClaim(Call& call, const api::Claim& claim) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Mail> waiting,
      Select(call, absl::StrCat(kIsUndelivered, " AND project_id = ? AND address = ? ORDER BY n"),
             {claim.project_id(), claim.target()}));
  for (api::Mail& mail : waiting) {
    if (!IsUndelivered(mail)) continue;
    ABSL_RETURN_IF_ERROR(Route(call, mail, claim.account_id(), claim.session_id()));
  }
  return absl::OkStatus();
}

const Registered<LaunchListener> kLaunchListener({&AfterRun});
const Registered<ClaimObserver> kClaimObserver({&FollowClaim});

absl::Status ExplainPending(Call& call, api::Mail& mail) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<api::Session> session,
      LoadSession(call, mail.recipient_account_id(), mail.recipient_session_id()));
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<api::Launch> launch,
      LaunchOfSession(call, mail.recipient_account_id(), mail.recipient_session_id()));
  if (!session) return absl::OkStatus();
  const bool working = session->state() == "running" && session->liveness() != "stale";
  const auto needs_operator = [&](std::string_view why) {
    mail.set_needs_operator(true);
    mail.set_delivery(absl::StrCat("It needs the operator: ", why));
  };
  if (launch && !HasEnded(launch->state())) {
    mail.set_delivery(mail.wake_outcome() == kWakeRequested
                          ? "The worker is being woken."
                          : "The worker gets it at its next hook.");
  } else if (session->state() == "waiting") {
    needs_operator(absl::StrCat("the session waits for ", session->waiting_for(), "."));
  } else if (working && mail.wake_attempts() == 0) {  // Else its last report is out of date.
    mail.set_delivery("The session gets it at its next hook.");
  } else if (launch) {
    needs_operator(absl::StrCat("the worker has stopped and was not woken. See: yoke launch get ",
                                launch->id()));
  } else if (IsWindowSurface(session->surface())) {
    needs_operator(absl::StrCat("a ", session->surface(),
                                " chat is never woken. Open it and send any prompt."));
  } else {
    needs_operator(
        "only launched workers are woken. The session gets it at its next hook or prompt.");
  }
  return absl::OkStatus();
}

}  // namespace

std::string InboxKey(const api::Mail& mail) { return absl::StrCat("message:", mail.id()); }

absl::StatusOr<std::vector<api::Mail>> Select(Call& call, std::string_view where, SqlArgs args) {
  std::vector<api::Mail> found;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      absl::StrCat("SELECT detail FROM messages WHERE ", where), args, [&](const SqlRow& row) {
        api::Mail& mail = found.emplace_back();
        if (!mail.ParseFromString(row.Text(0))) return absl::DataLossError("A message is damaged.");
        if (IsUndelivered(mail) && FromTimestamp(mail.sent_at()) + kLifetime <= call.now()) {
          mail.set_state("expired");
        }
        return absl::OkStatus();
      }));
  return found;
}

absl::StatusOr<std::vector<api::Mail>> PendingFor(Call& call, std::string_view account_id,
                                                  std::string_view session_id) {
  return Select(call,
                absl::StrCat(kIsUndelivered,
                             " AND to_session = ? AND to_account = ? AND sent_at > ? ORDER BY n"),
                {session_id, account_id, call.now() - kLifetime});
}

absl::Status Save(Call& call, const api::Mail& mail) {
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "UPDATE messages SET to_account = ?, to_session = ?, state = ?, undelivered = ?, detail = ? "
      "WHERE id = ?",
      {mail.recipient_account_id(), mail.recipient_session_id(), mail.state(), IsUndelivered(mail),
       Blob{mail.SerializeAsString()}, mail.id()}));
  return NotifySession(call, mail.recipient_account_id(), mail.recipient_session_id());
}

absl::Status AwaitHolder(Call& call, api::Mail& mail) {
  ABSL_RETURN_IF_ERROR(
      NotifySession(call, mail.recipient_account_id(), mail.recipient_session_id()));
  mail.clear_recipient();
  mail.clear_recipient_account_id();
  mail.clear_recipient_session_id();
  mail.clear_wake_attempts();
  mail.clear_wake_outcome();
  mail.clear_woken_at();
  mail.set_state(mail.address() == kSteeringSeat ? "awaiting_seat" : "awaiting_holder");
  return Save(call, mail);
}

absl::Status Route(Call& call, api::Mail& mail, std::string_view account_id,
                   std::string_view session_id) {
  if (mail.state() == "pending") ABSL_RETURN_IF_ERROR(AwaitHolder(call, mail));
  ABSL_ASSIGN_OR_RETURN(const std::string name, AccountName(call, account_id));
  mail.set_recipient(DescribeActor(name, session_id));
  mail.set_recipient_account_id(account_id);
  mail.set_recipient_session_id(session_id);
  ABSL_ASSIGN_OR_RETURN(const std::optional<api::Session> session,
                        LoadSession(call, account_id, session_id));
  bool direct = false;
  if (session) {
    ABSL_ASSIGN_OR_RETURN(direct, SenderMayReach(call, mail, *session));
  }
  mail.set_state(direct ? "pending" : "in_inbox");
  ABSL_RETURN_IF_ERROR(Save(call, mail));
  if (direct) return Wake(call, *session);
  // An inbox entry is shown to the owner's agents too, so another account's words stay out of it.
  const std::string read = absl::StrCat("yoke messages get ", mail.id());
  if (account_id != mail.sender_account_id()) {
    ABSL_ASSIGN_OR_RETURN(const std::string sender, AccountName(call, mail.sender_account_id()));
    return TellOwner(
        call, mail,
        absl::StrCat(sender, " wrote to ", session ? "your session " + session->id() : "you",
                     ". Read it in your terminal: ", read));
  }
  return TellOwner(call, mail, absl::StrCat(mail.sender(), " wrote: ", mail.body()));
}

absl::Status Present(Call& call, api::Mail& mail) {
  const std::string& reader = call.caller().account_id;
  // Without the grant, the words reach the owner but none of the owner's agents.
  const bool withheld = mail.state() == "in_inbox" && !call.caller().session_id.empty();
  if (reader == mail.sender_account_id() || (reader == mail.recipient_account_id() && !withheld)) {
    mail.set_body(BodyFor(mail, reader));
  } else {
    mail.clear_body();
  }
  if (mail.state() == "pending") return ExplainPending(call, mail);
  if (mail.state() == "awaiting_seat") {
    mail.set_delivery("Nobody holds the steering seat. It goes to whoever takes it.");
  } else if (mail.state() == "awaiting_holder") {
    mail.set_delivery(
        absl::StrCat("Nobody holds ", mail.address(), ". It goes to whoever claims it."));
  } else if (mail.state() == "in_inbox") {
    mail.set_needs_operator(true);
    mail.set_delivery(
        mail.recipient_session_id().empty()
            ? "It waits in that person's inbox."
            : "It waits in the owner's inbox: the sender has no grant on that computer.");
  }
  return absl::OkStatus();
}

absl::Status Record(Call& call, const api::Mail& mail, std::string_view event,
                    std::string_view detail) {
  const bool to_item = mail.address() != "session" && mail.address() != kSteeringSeat;
  return AppendEvent(
      call, {.name = event,
             .severity = event == "WakeFailed" ? Severity::kWarn : Severity::kStatus,
             .summary = absl::StrCat(mail.id().substr(0, 8), " from ", mail.sender(),
                                     detail.empty() ? "" : ": ", detail),
             .project_id = mail.project_id(),
             .session_id = mail.recipient_session_id(),
             .item = to_item ? mail.address() : std::string_view(),
             .account_id = mail.recipient_account_id().empty() ? mail.sender_account_id()
                                                               : mail.recipient_account_id()});
}

}  // namespace yoke::mail
