// A conversation on its way to another folder, computer or agent.

#ifndef YOKE_RELAY_CONVERSATION_CONVERSATION_H_
#define YOKE_RELAY_CONVERSATION_CONVERSATION_H_

#include <cstdint>
#include <string>
#include <vector>

namespace yoke {

struct TextMessage {
  bool from_user = false;
  std::string text;  // Valid UTF-8.
  int64_t time_ms = 0;
};

// A conversation in a form that any model accepts: the user and the agent alternate, the user
// first, and tool activity is summarised in the agent's text.
struct TextConversation {
  std::vector<TextMessage> messages;
  bool shortened = false;  // Earlier parts were left out, which the text says too.
};

struct Conversation {
  std::string harness;    // The agent that held it.
  std::string origin_id;  // The session that a placed copy links to.
  std::string folder;     // The checkout that it worked in.
  std::string title;

  // One of these two. `lines` are those of its session file, after those of any file that it
  // builds on.
  std::string lines;
  TextConversation text;

  bool has_gaps = false;  // Some lines were withheld, so a call may lack its result.
};

}  // namespace yoke

#endif  // YOKE_RELAY_CONVERSATION_CONVERSATION_H_
