// A message as its reader sees it.

#ifndef YOKE_CLI_MESSAGES_MAIL_VIEW_H_
#define YOKE_CLI_MESSAGES_MAIL_VIEW_H_

#include "absl/strings/str_cat.h"
#include "base/terminal.h"
#include "yoke/api/messages/messages.pb.h"
#include "yoke/cli/sessions/display.h"

namespace yoke {

inline void RenderMail(const api::Mail& mail, Terminal& out) {
  out.Line(absl::StrCat("Message ", mail.id(), " (", mail.state(), ")"), Style::kBold);
  out.Line(absl::StrCat("From ", mail.sender(), " to ",
                        mail.recipient().empty() ? mail.address() : mail.recipient(), ", ",
                        TimeAgo(mail.sent_at())),
           Style::kDim);
  if (mail.wake_attempts() > 0) {
    out.Line(absl::StrCat("Wake ", mail.wake_attempts(), ": ", mail.wake_outcome()), Style::kDim);
  }
  if (!mail.delivery().empty()) out.Line(mail.delivery(), Style::kDim);
  out.Line().Line(mail.body().empty() ? "(Only its recipient, in a terminal, can read the text.)"
                                      : mail.body());
}

}  // namespace yoke

#endif  // YOKE_CLI_MESSAGES_MAIL_VIEW_H_
