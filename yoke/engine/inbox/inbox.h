// Messages for a person. Other domains post and resolve them inside their own transactions, which
// must be able to write the main partition. Text from another account must be masked first.

#ifndef YOKE_ENGINE_INBOX_INBOX_H_
#define YOKE_ENGINE_INBOX_INBOX_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "yoke/api/inbox/inbox.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

struct InboxPost {
  enum class Level { kNote, kResult, kNeedsYou };

  std::string account_id;  // Whose inbox. Empty: the caller's.
  std::string key;         // What it is about, such as "handoff:ID". An inbox has one entry a key.
  std::string kind;
  Level level = Level::kNote;
  std::string text;  // Made one line, of at most 1,000 characters.
  // Without one, `yield inbox ack` is what resolves an entry that is more than a note.
  std::string command;
  std::vector<std::string> session_ids;        // See InboxEntry.
  absl::Duration lifetime = absl::Hours(720);  // Then it counts as resolved.
};

// Posting the same again only extends the entry's life. A different text or command amends an
// unread entry of the same kind quietly; anything else replaces the entry with a new, unread one.
absl::Status PostToInbox(Call& call, const InboxPost& post);

// Marks the entry with this key as dealt with, if there is one. An empty `account_id` means in
// every inbox, for a key that the caller has the right to settle.
absl::Status ResolveInInbox(Call& call, std::string_view account_id, std::string_view key);

// Deletes the caller's entries that concern a conversation.
absl::Status EraseFromInbox(Call& call, std::string_view session_id);

// The caller's unresolved entries that need them or carry a result, read or not; newest first.
absl::StatusOr<api::Inbox> PendingInInbox(Call& call);

}  // namespace yoke

#endif  // YOKE_ENGINE_INBOX_INBOX_H_
