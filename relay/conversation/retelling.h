// Retelling a session as text, in a bounded amount of it.

#ifndef YOKE_RELAY_CONVERSATION_RETELLING_H_
#define YOKE_RELAY_CONVERSATION_RETELLING_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "relay/capture/capture.pb.h"
#include "relay/conversation/conversation.h"
#include "relay/conversation/reading.h"

namespace yoke {

struct RetellingOptions {
  size_t max_bytes = 0;  // Of all the messages' text. Less than 2,000 counts as that.
  bool mask_secrets = false;
};

// Keeps the first prompt, then the latest entries that fit with the prompt that they answer.
class Retelling {
 public:
  explicit Retelling(const RetellingOptions& options);

  void Add(const capture::Entry& entry);
  TextConversation Finish() &&;

 private:
  std::string Excerpt(std::string_view text, size_t max_bytes) const;
  void Keep(TextMessage piece);

  size_t max_bytes_;
  bool mask_secrets_;
  std::optional<TextMessage> first_prompt_;
  std::optional<TextMessage> dropped_prompt_;  // The latest.
  std::deque<TextMessage> pieces_;
  size_t bytes_ = 0;
  bool shortened_ = false;
};

// Retells the lines of `harness` that `read` gives to its visitor.
absl::StatusOr<TextConversation> RetellLines(std::string_view harness,
                                             const RetellingOptions& options,
                                             absl::FunctionRef<absl::Status(LinesVisitor)> read);

}  // namespace yoke

#endif  // YOKE_RELAY_CONVERSATION_RETELLING_H_
