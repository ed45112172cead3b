// This computer's copy of the unread inbox, and who has been told what. It lets a hook deliver an
// entry without asking the store. Safe to use from many threads and processes at once.

#ifndef YOKE_DAEMON_INBOX_LOCAL_INBOX_H_
#define YOKE_DAEMON_INBOX_LOCAL_INBOX_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "yoke/api/inbox/inbox.pb.h"

namespace yoke {

class LocalInbox {
 public:
  explicit LocalInbox(std::string_view machine_home);

  // What to add to a conversation now: the entries for it that it has not been given before, as
  // text, or nothing. With an empty inbox this costs one failed open().
  std::string TakeForSession(std::string_view session_id) const;

  // The entries that need the person or carry a result, and have not been announced here before.
  // While muted they are dropped.
  std::vector<api::InboxEntry> TakeToAnnounce() const;

  bool IsMuted() const;
  absl::Status SetMuted(bool muted) const;

  // For the daemon. Replace() also forgets who was told of the entries that are gone; Withdraw()
  // only removes the copy, which nobody keeps fresh once the daemon has stopped.
  absl::Status Replace(const api::Inbox& unread) const;
  absl::Status Withdraw() const;

 private:
  api::Inbox Read() const;
  std::string Path(std::string_view name) const;
  bool IsFirstTelling(const api::InboxEntry& entry, std::string_view listener) const;

  std::string folder_;
};

}  // namespace yoke

#endif  // YOKE_DAEMON_INBOX_LOCAL_INBOX_H_
