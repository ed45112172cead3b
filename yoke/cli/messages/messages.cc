#include <vector>

#include "absl/strings/str_cat.h"
#include "yoke/api/messages/messages.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/messages/mail_view.h"
#include "yoke/cli/sessions/display.h"
#include "yoke/cli/sessions/relay_jobs.h"

namespace yoke {
namespace {

absl::StatusOr<api::Mail> Say(Context& context, const api::SayRequest& request) {
  auto mail = context.Call<api::Mail>("messages.send", request);
  if (mail.ok() && mail->wake_outcome() == "wake_requested") StartRelayForJob(context);
  return mail;
}

void RenderSent(const api::Mail& mail, Terminal& out) {
  out.Line(absl::StrCat("Message ", mail.id().substr(0, 8), " is for ",
                        mail.recipient().empty() ? mail.address() : mail.recipient(), "."));
  if (mail.delivery().empty()) return;
  out.Line(mail.delivery(), mail.needs_operator() ? Style::kWarning : Style::kPlain);
}

void RenderState(const api::Mail& mail, Terminal& out) {
  out.Line(absl::StrCat("Message ", mail.id().substr(0, 8), " is ", mail.state(), "."));
}

void RenderMailPage(const api::MailPage& page, Terminal& out) {
  std::vector<Row> rows;
  for (const api::Mail& mail : page.messages()) {
    rows.push_back({mail.id().substr(0, 8),
                    TimeAgo(mail.sent_at()),
                    mail.sender_session_id().empty() ? std::string_view(mail.sender())
                                                     : ShortSessionId(mail.sender_session_id()),
                    mail.address() == "session" ? ShortSessionId(mail.recipient_session_id())
                                                : std::string_view(mail.address()),
                    {mail.state(), mail.needs_operator() ? Style::kWarning : Style::kPlain},
                    Ellipsize(OneLine(mail.body()), 60)});
  }
  rows.empty() ? out.Line("No messages. --all includes the acknowledged ones.")
               : out.Table({"MESSAGE", "SENT", "FROM", "TO", "STATE", "TEXT"}, rows);
  ShowNextPage(page.next_cursor(), out);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke say", "Write to a session, an item's holder or the steering seat",
                        &Say, &RenderSent),
    CliCommand::Calling<api::ListMailRequest, api::MailPage>("yoke messages list",
                                                             "List messages and their receipts",
                                                             "messages.list", &RenderMailPage),
    CliCommand::Calling<api::MailRequest, api::Mail>("yoke messages get", "Read a message",
                                                     "messages.get", &RenderMail),
    CliCommand::Calling<api::MailRequest, api::Mail>("yoke messages acknowledge",
                                                     "Say that a message was dealt with",
                                                     "messages.acknowledge", &RenderState),
    CliCommand::Calling<api::MailRequest, api::Mail>("yoke messages cancel",
                                                     "Withdraw an undelivered message",
                                                     "messages.cancel", &RenderState),
});

}  // namespace
}  // namespace yoke
