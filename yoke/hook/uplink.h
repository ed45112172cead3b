// Between the files that hooks use and one universe.

#ifndef YOKE_YOKE_HOOK_UPLINK_H_
#define YOKE_YOKE_HOOK_UPLINK_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "yoke/api/messages/messages.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// ~/.yoke/hooks, and the folder in it with a connection's outbox and briefs.
std::string HooksFolder();
std::string HooksFolder(std::string_view connection);

// Sends the connection's outbox. Processes and threads take turns.
absl::Status SendHookReports(Client& client, std::string_view connection);

// Asks the universe, which had better be on this computer.
absl::StatusOr<api::SessionBrief> FetchBrief(Client& client, const std::string& session_id);

// The copy of what a universe elsewhere has for this computer's sessions. A session with nothing
// has an empty brief. Writers must take turns.
api::SessionBrief CachedBrief(std::string_view connection, std::string_view session_id);
absl::Status CacheBriefs(std::string_view connection, const api::SessionBriefs& briefs);

}  // namespace yoke

#endif  // YOKE_YOKE_HOOK_UPLINK_H_
