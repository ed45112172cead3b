#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/timestamp.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/inbox/inbox.pb.h"
#include "yoke/cli/capture/connection.h"
#include "yoke/cli/command.h"
#include "yoke/config/home.h"
#include "yoke/daemon/inbox/local_inbox.h"

namespace yoke {
namespace {

absl::StatusOr<api::Inbox> List(Context& context, const api::ListInboxRequest& request) {
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  ABSL_ASSIGN_OR_RETURN(api::Inbox inbox, context.Call<api::Inbox>("inbox.list", request));
  inbox.set_muted(LocalInbox(MachineHome()).IsMuted());
  return inbox;
}

absl::StatusOr<api::AckInboxResult> Ack(Context& context, const api::AckInboxRequest& request) {
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  return context.Call<api::AckInboxResult>("inbox.ack", request);
}

template <bool kMuted>
absl::StatusOr<api::InboxMuting> SetMuted(Context&, const api::Empty&) {
  ABSL_RETURN_IF_ERROR(LocalInbox(MachineHome()).SetMuted(kMuted));
  api::InboxMuting result;
  result.set_muted(kMuted);
  return result;
}

Cell StateOf(const api::InboxEntry& entry) {
  if (entry.resolved()) return {"resolved", Style::kDim};
  if (entry.needs_you()) return {"needs you", Style::kWarning};
  if (entry.has_result()) return {"result", Style::kGood};
  return entry.read() ? Cell("read", Style::kDim) : Cell("note");
}

void RenderInbox(const api::Inbox& inbox, Terminal& out) {
  std::vector<Row> rows;
  for (const api::InboxEntry& entry : inbox.entries()) {
    rows.push_back({{entry.id().substr(0, 8), Style::kDim},
                    FormatRelative(FromTimestamp(entry.created_at()), absl::Now()),
                    StateOf(entry),
                    entry.text()});
    if (!entry.command().empty() && !entry.resolved()) {
      rows.push_back({"", "", "", {entry.command(), Style::kBold}});
    }
  }
  rows.empty() ? out.Line("Nothing unread.") : out.Table({}, rows);
  if (inbox.muted()) out.Line("Notifications are off here: yield inbox unmute", Style::kDim);
}

void RenderAck(const api::AckInboxResult& result, Terminal& out) {
  out.Line(absl::StrCat("Marked ", result.marked(), " as read."));
}

void RenderMuting(const api::InboxMuting& result, Terminal& out) {
  out.Line(absl::StrCat("Notifications are ", result.muted() ? "off" : "on", " on this computer."));
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yield inbox", "List your unread messages", &List, &RenderInbox),
    CliCommand::Running("yield inbox ack", "Mark messages as read", &Ack, &RenderAck),
    CliCommand::Running("yield inbox mute", "Stop system notifications on this computer",
                        &SetMuted<true>, &RenderMuting),
    CliCommand::Running("yield inbox unmute", "Raise system notifications again", &SetMuted<false>,
                        &RenderMuting),
});

}  // namespace
}  // namespace yoke
