// Follows the inbox with a long poll, keeps this computer's copy, and raises notifications.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/backoff.h"
#include "base/notification/notification.h"
#include "relay/capture/login.h"
#include "yoke/api/inbox/inbox.pb.h"
#include "yoke/config/home.h"
#include "yoke/daemon/inbox/local_inbox.h"
#include "yoke/daemon/service.h"

namespace yoke {
namespace {

// Several at once are one notification.
void Announce(const std::vector<api::InboxEntry>& entries) {
  if (entries.empty()) return;
  const bool needed = std::ranges::any_of(entries, &api::InboxEntry::needs_you);
  const std::string next = entries.size() == 1
                               ? entries[0].command()
                               : absl::StrCat(entries.size() - 1, " more: yield inbox");
  // A computer without a desktop is not at fault, and the entries stay in the inbox.
  ShowNotification(needed ? "Yoke needs you" : "Yoke has a result",
                   absl::StrCat(entries[0].text(), "\n", next))
      .IgnoreError();
}

class InboxFollower : public Service {
 public:
  explicit InboxFollower(Daemon& daemon) : daemon_(daemon), local_(MachineHome()) {}

  void Run() override {
    Backoff backoff;
    absl::Status status;
    do {
      status = FollowOnce();
      daemon_.Report("inbox", status);
      if (status.ok()) backoff.Reset();
    } while (daemon_.Sleep(status.ok() ? absl::Milliseconds(20) : backoff.Next()));
    local_.Withdraw().IgnoreError();
  }

 private:
  absl::Status FollowOnce() {
    ABSL_ASSIGN_OR_RETURN(const std::optional<CaptureLogin> login, ReadCaptureLogin(MachineHome()));
    ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<Client> client,
                          daemon_.client(login ? login->connection : ""));
    api::WatchInboxRequest request;
    request.set_known_revision(revision_);
    request.mutable_patience()->set_seconds(50);
    ABSL_ASSIGN_OR_RETURN(const auto unread, client->Call<api::Inbox>("inbox.watch", request));
    if (unread.revision() == revision_) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(local_.Replace(unread));
    revision_ = unread.revision();
    Announce(local_.TakeToAnnounce());
    return absl::OkStatus();
  }

  Daemon& daemon_;
  const LocalInbox local_;
  std::string revision_;
};

const Registered<DaemonService> kService({"inbox", &NewService<InboxFollower>});

}  // namespace
}  // namespace yoke
