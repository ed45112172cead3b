#include "yoke/engine/handoffs/notices.h"

#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/handoffs/states.h"
#include "yoke/engine/inbox/inbox.h"

namespace yoke {
namespace {

using namespace handoff_state;  // NOLINT(google-build-using-namespace)
using Level = InboxPost::Level;

std::string Key(const api::Handoff& handoff) { return "handoff:" + handoff.id(); }

std::string Quote(std::string_view text, size_t characters) {
  return Ellipsize(OneLine(MaskSecrets(text)), characters);
}

std::string Subject(const api::Handoff& handoff) {
  const std::string& text = handoff.task().empty() ? handoff.title() : handoff.task();
  return text.empty() ? absl::StrCat("the files of ", handoff.project())
                      : absl::StrCat("\"", Quote(text, 120), "\" (", handoff.project(), ")");
}

absl::Status Tell(Call& call, const api::Handoff& handoff, const std::string& account,
                  std::string_view event, Level level, const std::string& text) {
  InboxPost post = {.account_id = account,
                    .key = Key(handoff),
                    .kind = absl::StrCat("handoff_", event),
                    .level = level,
                    .text = text,
                    .command = NextCommand(handoff, account)};
  // The giver's other agents have no business with it.
  if (account == handoff.giver_id() && !handoff.conversation_id().empty()) {
    post.session_ids = {handoff.conversation_id()};
  }
  if (handoff.state() == kOpen) post.lifetime = FromTimestamp(handoff.expires_at()) - call.now();
  return PostToInbox(call, post);
}

absl::Status Offer(Call& call, const api::Handoff& handoff) {
  if (!handoff.to_device().empty()) return absl::OkStatus();
  const bool own = handoff.recipient_id() == handoff.giver_id();
  const std::string text =
      absl::StrCat(own ? "You" : handoff.giver(), " handed off ", Subject(handoff),
                   handoff.to().empty() ? "" : " to ", handoff.to(), ".");
  if (!handoff.recipient_id().empty()) {
    return Tell(call, handoff, handoff.recipient_id(), "offered", Level::kNeedsYou, text);
  }
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> team,
      call.db().Query(
          "SELECT account_id FROM project_members WHERE project_id = ? AND account_id <> ?",
          {handoff.project_id(), handoff.giver_id()}));
  for (const SqlRow& member : team) {
    ABSL_RETURN_IF_ERROR(Tell(call, handoff, member.Text(0), "offered", Level::kNote, text));
  }
  return absl::OkStatus();
}

}  // namespace

std::string NextCommand(const api::Handoff& handoff, std::string_view account_id) {
  const std::string& state = handoff.state();
  const bool giver = account_id == handoff.giver_id();
  std::string_view verb;
  if (state == kOpen && (!giver || handoff.recipient_id() == account_id)) verb = "take";
  if (giver && state == kExpired) verb = "renew";
  if (giver && (state == kWaiting || state == kFailed)) verb = "show";
  if (giver && state == kDone && !handoff.has_pulled_at()) {
    verb = handoff.result_snapshot_id().empty() ? "show" : "pull";
  }
  return verb.empty() ? "" : absl::StrCat("yield ", verb, " ", handoff.id());
}

absl::Status WithdrawHandoff(Call& call, const api::Handoff& handoff) {
  return ResolveInInbox(call, "", Key(handoff));
}

absl::Status AnnounceHandoff(Call& call, const api::Handoff& handoff, const api::Handoff* before) {
  const std::string& state = handoff.state();
  if (handoff.has_pulled_at() && state == kDone) return WithdrawHandoff(call, handoff);
  // An expired one reads as such before it is saved so; an open one may have been renewed.
  if (before != nullptr && before->state() == state && state != kExpired && state != kOpen &&
      before->message() == handoff.message() &&
      before->result_snapshot_id() == handoff.result_snapshot_id()) {
    return absl::OkStatus();
  }
  ABSL_RETURN_IF_ERROR(WithdrawHandoff(call, handoff));
  const auto tell_giver = [&](std::string_view event, Level level, std::string_view what) {
    return Tell(call, handoff, handoff.giver_id(), event, level,
                absl::StrCat("Handoff ", Subject(handoff), " ", what));
  };
  const std::string message = Quote(handoff.message(), 600);
  if (state == kOpen) {
    if (before != nullptr && !before->taker_id().empty()) {
      ABSL_RETURN_IF_ERROR(tell_giver("returned", Level::kNote,
                                      absl::StrCat("was returned by ", before->taker(), ".")));
    }
    return Offer(call, handoff);
  }
  if (state == kTaken) {
    return tell_giver(
        state, Level::kNote,
        absl::StrCat("was taken by ", handoff.taker(), " on ", handoff.taker_machine(), "."));
  }
  if (state == kDone) return tell_giver(state, Level::kResult, "is done: " + message);
  if (state == kWaiting) return tell_giver(state, Level::kNeedsYou, "waits on you: " + message);
  if (state == kFailed) return tell_giver(state, Level::kNeedsYou, "failed: " + message);
  if (state == kExpired) return tell_giver(state, Level::kNote, "expired untaken.");
  if (handoff.audience() != "person") return absl::OkStatus();
  return Tell(call, handoff, handoff.recipient_id(), state, Level::kNote,
              absl::StrCat(handoff.giver(), " withdrew the handoff ", Subject(handoff), "."));
}

}  // namespace yoke
