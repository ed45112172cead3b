// Putting a conversation where an agent will resume it as one of its own.

#ifndef YOKE_RELAY_CONVERSATION_PLACEMENT_H_
#define YOKE_RELAY_CONVERSATION_PLACEMENT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "relay/conversation/conversation.h"

namespace yoke {

struct ConversationTarget {
  std::string harness;         // Any name that FindManifest() knows. Empty: the conversation's own.
  std::string folder;          // Where it goes on. Absolute, with symlinks resolved.
  std::string agent_home;      // Empty: as this process's environment has it.
  std::string note;            // Told to the agent, after where it now is.
  int64_t context_tokens = 0;  // 0: the smallest window of the agent's usual models.
};

struct PlacedConversation {
  std::string harness;
  std::string id;  // New.
  std::string path;
  bool converted = false;  // It was rewritten as text.
  bool shortened = false;
  // Run in the folder, these open it in the terminal. Unattended, resume `id` as any other.
  std::vector<std::string> resume_words;
};

// Writes one new session file. For the same agent it keeps the messages, tool calls and reasoning
// as they were; otherwise it is text, fitted to the context window. Either way it has none of the
// old session's permissions, settings or working directory, and capture links it to its origin
// without counting the earlier turns again. Refuses with `conversation_empty`, or as below.
absl::StatusOr<PlacedConversation> PlaceConversation(const Conversation& conversation,
                                                     const ConversationTarget& target);

// The harness's id. Refuses with `agent_unknown` or `agent_cannot_resume`.
absl::StatusOr<std::string> ConversationHarness(std::string_view name);

// How much text leaves that agent half of its window to work in.
size_t TextBudget(std::string_view harness, int64_t context_tokens = 0);

// The command that opens a conversation of `harness`, which must be known, in the terminal.
std::vector<std::string> ResumeWords(std::string_view harness, const std::string& id);

// "cd FOLDER && WORDS", quoted for a shell.
std::string CommandInFolder(std::string_view folder, const std::vector<std::string>& words);

}  // namespace yoke

#endif  // YOKE_RELAY_CONVERSATION_PLACEMENT_H_
