#include "yoke/client/handoffs/stored_conversation.h"

#include <string_view>

#include "absl/status/status_macros.h"
#include "relay/capture/stored_session.h"
#include "yoke/api/capture/capture.pb.h"
#include "yoke/client/capture/uplink.h"

namespace yoke {

absl::StatusOr<Conversation> LoadStoredConversation(Client& client, const std::string& session_id,
                                                    uint64_t end) {
  api::GetCapturedSessionRequest which;
  which.set_id(session_id);
  ABSL_ASSIGN_OR_RETURN(const auto outline,
                        client.Call<api::CapturedOutline>("capture.session.get", which));
  const capture::Session& session = outline.session();
  Conversation conversation = {
      .harness = session.harness(),
      .origin_id = session.id(),
      .folder = session.repository_root().empty() ? session.folder() : session.repository_root(),
      .title = session.title()};

  ClientUplink store(client);
  const auto read = [&](const std::string& id, uint64_t until, LinesVisitor visit) {
    uint64_t next = 0;
    return ReadStoredLines(store, id, {.end = until}, [&](uint64_t offset, std::string_view lines) {
      conversation.has_gaps |= offset != next;
      next = offset + lines.size();
      return visit(lines);
    });
  };
  ABSL_ASSIGN_OR_RETURN(
      const bool whole,
      VisitConversation(session.harness(), session.id(), end, read,
                        [&](std::string_view lines) { return AppendLines(lines, conversation); }));
  conversation.has_gaps |= !whole;
  return conversation;
}

}  // namespace yoke
