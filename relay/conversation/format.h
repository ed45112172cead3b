// What an agent's folder supplies so that conversations can move to it.

#ifndef YOKE_RELAY_CONVERSATION_FORMAT_H_
#define YOKE_RELAY_CONVERSATION_FORMAT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/registry.h"
#include "relay/capture/json_line.h"
#include "relay/conversation/conversation.h"

namespace yoke {

struct NewSessionFile {
  std::string id;
  std::string folder;
  std::string title;
  std::string origin_id;
  std::string note;  // Comes last, as context that nobody typed. It is one XML element.
  absl::Time now;
};

// The part of another session's file that comes before a file's own lines.
struct ConversationBase {
  std::string id;
  uint64_t end = 0;
};

// Add one with a Registered<ConversationFormat>. What it writes must read, to the agent's
// TranscriptFormat, as history inherited from `origin_id`.
struct ConversationFormat {
  std::string_view harness;
  int64_t context_tokens;
  std::string (*new_id)(absl::Time now);
  // Relative to the agent's own folder.
  std::string (*path)(const NewSessionFile& file);
  // The file's content, from lines that this agent wrote. Empty if they hold no message.
  std::string (*copy)(const NewSessionFile& file, std::string_view lines);
  std::string (*write)(const NewSessionFile& file, const TextConversation& text);
  // Optional.
  std::optional<ConversationBase> (*base)(JsonValue first_line) = nullptr;
};

// Null if there is none.
const ConversationFormat* FindConversationFormat(std::string_view harness);

// With its quotes.
std::string JsonString(std::string_view text);

// Writes a JSON object member by member, so that copying a large file parses each line once.
class JsonObjectText {
 public:
  JsonObjectText& Text(std::string_view key, std::string_view text);
  JsonObjectText& Raw(std::string_view key, std::string_view json);
  // The members of `object` for which `keep` is true.
  JsonObjectText& Copy(JsonValue object, absl::FunctionRef<bool(std::string_view key)> keep);
  std::string Close() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

// Skips the lines that cannot be read.
void ForEachJsonLine(std::string_view lines, absl::FunctionRef<void(JsonValue)> visit);

// As agents write it: UTC, to the millisecond.
std::string LineTimestamp(absl::Time time);

}  // namespace yoke

#endif  // YOKE_RELAY_CONVERSATION_FORMAT_H_
