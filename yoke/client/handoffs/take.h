// Taking a handoff on this computer.

#ifndef YOKE_CLIENT_HANDOFFS_TAKE_H_
#define YOKE_CLIENT_HANDOFFS_TAKE_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "yoke/api/handoffs/handoffs.pb.h"
#include "yoke/client/client.h"
#include "yoke/config/config.h"

namespace yoke {

struct TakeHandoffOptions {
  std::string link;   // Or the id.
  std::string into;   // Missing or empty. By default a new folder in ~/yield.
  std::string agent;  // By default the one that it is meant for, else the one that it came from.
  // History comes from the clone that holds this folder, else from a registered one.
  std::string near;
  std::string agent_home;  // See ConversationTarget.
  // The agent is told the task. Unless it runs unattended, it is also told of `yield done`.
  bool unattended = false;
};

// Restores the files into a repository of their own, with history and unpushed commits, becomes the
// taker, and places the conversation. After a refusal nothing is left on disk, and the handoff is
// as it was. A conversation that cannot be placed is only a note.
absl::StatusOr<api::TakenHandoff> TakeHandoff(Client& client, const Config& config,
                                              const TakeHandoffOptions& options);

// Makes `yield done` work in the checkout at `directory`, which may be a linked worktree.
absl::Status MarkHandoffFolder(const std::string& directory, const std::string& id);

// The id of the handoff that was restored into the checkout that holds `directory`. Refuses with
// `not_a_handoff`.
absl::StatusOr<std::string> HandoffAt(const std::string& directory);

}  // namespace yoke

#endif  // YOKE_CLIENT_HANDOFFS_TAKE_H_
