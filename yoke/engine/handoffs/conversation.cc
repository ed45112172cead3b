// A handoff's conversation as text. This is all that another account ever gets of a session: its
// lines also hold the giver's instructions, settings and inbox.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "base/refusal.h"
#include "relay/capture/compression.h"
#include "relay/conversation/reading.h"
#include "relay/conversation/retelling.h"
#include "yoke/engine/handoffs/functions.h"
#include "yoke/engine/handoffs/records.h"

namespace yoke {
namespace {

constexpr int64_t kMaxTextBytes = 2'000'000;
constexpr int64_t kMaxChunkBytes = int64_t{128} << 20;

absl::Status ReadLines(Call& call, const std::string& account, const std::string& id, uint64_t end,
                       LinesVisitor visit) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> session,
      call.archive().QueryRow(
          "SELECT session_key FROM capture_sessions WHERE account_id = ? AND id = ?",
          {account, id}));
  if (!session) {
    return Refusal("session_not_found", "The handoff's session is no longer stored.",
                   "Ask its giver for a new handoff.", absl::StatusCode::kNotFound);
  }
  return call.archive().ForEach(
      "SELECT begin_offset, end_offset, zstd FROM capture_chunks WHERE session_key = ? AND "
      "begin_offset < ? ORDER BY begin_offset",
      {session->Int(0), end}, [&](const SqlRow& chunk) -> absl::Status {
        const int64_t size = chunk.Int(1) - chunk.Int(0);
        if (size > kMaxChunkBytes) return absl::OkStatus();  // One line, too long to be read.
        ABSL_ASSIGN_OR_RETURN(const std::string lines, Decompress(chunk.Text(2), size));
        return visit(std::string_view(lines).substr(0, end - chunk.Int(0)));
      });
}

}  // namespace

absl::StatusOr<api::HandoffConversation> GetHandoffConversation(
    Call& call, const api::HandoffConversationRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::Handoff handoff, FindHandoff(call, request.id()));
  api::HandoffConversation conversation;
  if (handoff.session_id().empty() || !MayReadContent(call, handoff)) return conversation;

  const RetellingOptions options = {
      .max_bytes = static_cast<size_t>(std::clamp<int64_t>(request.max_bytes(), 0, kMaxTextBytes)),
      .mask_secrets = handoff.giver_id() != call.caller().account_id};
  const auto read = [&](const std::string& id, uint64_t end, LinesVisitor visit) {
    return ReadLines(call, handoff.giver_id(), id, end, visit);
  };
  ABSL_ASSIGN_OR_RETURN(TextConversation text,
                        RetellLines(handoff.agent(), options, [&](LinesVisitor visit) {
                          return VisitConversation(handoff.agent(), handoff.session_id(),
                                                   handoff.session_bytes(), read, visit)
                              .status();
                        }));
  conversation.set_shortened(text.shortened);
  for (TextMessage& said : text.messages) {
    api::HandoffConversation::Message& message = *conversation.add_messages();
    message.set_from_user(said.from_user);
    message.set_text(std::move(said.text));
    message.set_time_ms(said.time_ms);
  }
  return conversation;
}

}  // namespace yoke
