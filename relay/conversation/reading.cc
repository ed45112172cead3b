#include "relay/conversation/reading.h"

#include <optional>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "relay/capture/discovery.h"
#include "relay/capture/line_source.h"
#include "relay/conversation/format.h"

namespace yoke {
namespace {

constexpr int kMaxBases = 64;
constexpr size_t kMaxConversationBytes = size_t{2} << 30;

struct Walk {
  const ConversationFormat* format;
  SessionLines read;
  LinesVisitor visit;
  bool whole = true;

  absl::Status VisitBase(std::string_view lines, int depth) {
    if (format == nullptr || format->base == nullptr) return absl::OkStatus();
    JsonLineParser parser;
    const std::optional<ConversationBase> base =
        format->base(parser.Parse(lines.substr(0, lines.find('\n'))).object);
    if (!base) return absl::OkStatus();
    absl::Status visited =
        depth < kMaxBases ? Visit(base->id, base->end, depth + 1) : absl::NotFoundError("");
    if (!absl::IsNotFound(visited)) return visited;
    whole = false;
    return absl::OkStatus();
  }

  absl::Status Visit(const std::string& id, uint64_t end, int depth) {
    bool first = true;
    return read(id, end, [&](std::string_view lines) -> absl::Status {
      if (std::exchange(first, false)) ABSL_RETURN_IF_ERROR(VisitBase(lines, depth));
      return visit(lines);
    });
  }
};

absl::Status NoSuchConversation(std::string_view id, std::string_view agent_home) {
  return Refusal("conversation_not_found",
                 absl::StrCat("There is no file of conversation ", id, " in ", agent_home, "."),
                 "If it was captured, find it with: yield search WORDS",
                 absl::StatusCode::kNotFound);
}

}  // namespace

absl::StatusOr<bool> VisitConversation(std::string_view harness, const std::string& id,
                                       uint64_t end, SessionLines read, LinesVisitor visit) {
  Walk walk = {FindConversationFormat(harness), read, visit};
  ABSL_RETURN_IF_ERROR(walk.Visit(id, end, 0));
  return walk.whole;
}

absl::Status AppendLines(std::string_view lines, Conversation& conversation) {
  if (conversation.lines.size() + lines.size() > kMaxConversationBytes) {
    return Refusal("conversation_too_large", "The conversation is over 2 GiB.",
                   "Hand over the files alone, with --no-session.");
  }
  conversation.lines += lines;
  if (!lines.empty() && !lines.ends_with('\n')) conversation.lines += '\n';
  return absl::OkStatus();
}

absl::StatusOr<Conversation> ReadLocalConversation(std::string_view harness,
                                                   const std::string& conversation_id,
                                                   const std::string& agent_home) {
  const Discovery found = DiscoverSessionFiles(AgentHomes({{std::string(harness), agent_home}}));
  const SessionFile* latest = nullptr;
  for (const auto& [key, file] : found.files) {
    if (file.name.conversation_id != conversation_id || !file.name.parent_id.empty()) continue;
    if (latest == nullptr || file.modified() > latest->modified()) latest = &file;
  }
  if (latest == nullptr) return NoSuchConversation(conversation_id, agent_home);

  const auto read = [&](const std::string& id, uint64_t end, LinesVisitor visit) -> absl::Status {
    const auto file = found.files.find(FileKey(harness, id));
    if (file == found.files.end()) return NoSuchConversation(id, agent_home);
    ABSL_ASSIGN_OR_RETURN(LineSource source,
                          LineSource::Open(file->second.path, file->second.stamp.size()));
    source.Limit(end);
    while (true) {
      ABSL_ASSIGN_OR_RETURN(const Block block, source.Next());
      if (block.bytes.empty()) return absl::OkStatus();
      ABSL_RETURN_IF_ERROR(visit(block.bytes));
    }
  };
  Conversation conversation = {.harness = std::string(harness), .origin_id = conversation_id};
  ABSL_ASSIGN_OR_RETURN(
      const bool whole,
      VisitConversation(harness, latest->name.id, kWholeSession, read,
                        [&](std::string_view lines) { return AppendLines(lines, conversation); }));
  conversation.has_gaps = !whole;
  return conversation;
}

}  // namespace yoke
