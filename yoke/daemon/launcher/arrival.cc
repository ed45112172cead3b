#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "relay/capture/compression.h"
#include "relay/conversation/placement.h"
#include "relay/conversation/reading.h"
#include "relay/launcher/worktree.h"
#include "relay/snapshot/commits.h"
#include "routing/selector.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/client/handoffs/take.h"
#include "yoke/client/handoffs/workspace.h"
#include "yoke/client/snapshots/remote_objects.h"
#include "yoke/client/snapshots/restore.h"
#include "yoke/daemon/launcher/transit.h"

namespace yoke {
namespace {

absl::Status Restore(Client& client, const api::Snapshot& snapshot, const std::string& directory) {
  api::RestoreSnapshotRequest request;
  request.set_id(snapshot.id());
  request.set_into(directory);
  return RestoreSnapshot(client, request).status();
}

// The snapshot lacks what was pushed, which this clone may not have fetched yet.
absl::Status AddHistory(Client& client, const api::Snapshot& snapshot,
                        const std::string& checkout) {
  SnapshotDownload objects(client, snapshot.id());
  const auto add = [&] {
    return AddCommits(objects, ObjectId::FromHex(snapshot.history_tree()),
                      ObjectId::FromHex(snapshot.head()), checkout);
  };
  if (absl::Status added = add(); added.ok() || absl::IsUnavailable(added)) return added;
  Git(checkout, {"fetch", "--all", "--quiet"}, {.timeout = absl::Minutes(2)}).IgnoreError();
  return add();
}

absl::Status ReceiveFiles(const Transit& transit, const launcher::Start& start,
                          launcher::Workspace workspace) {
  Client& client = transit.client;
  api::GetSnapshotRequest which;
  which.set_id(start.arrival().parcel().snapshot_id());
  ABSL_ASSIGN_OR_RETURN(const auto snapshot, client.Call<api::Snapshot>("snapshots.get", which));
  const std::string directory = workspace.directory();
  if (start.handoff_id().empty()) {
    ABSL_RETURN_IF_ERROR(AddHistory(client, snapshot, workspace.checkout()));
    workspace.set_base(snapshot.head());
    return RestoreWorktree(
        workspace, [&](const std::string& into) { return Restore(client, snapshot, into); });
  }
  if (HandoffAt(directory).value_or("") == start.handoff_id()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(Restore(client, snapshot, directory));
  absl::Status attached = AttachHistory(client, snapshot, /*clone=*/"", directory);
  if (attached.ok()) attached = MarkHandoffFolder(directory, start.handoff_id());
  if (!attached.ok()) RemoveTree(directory).IgnoreError();
  return attached;
}

absl::StatusOr<Conversation> ReceiveConversation(const Transit& transit, const launcher::Job& job) {
  const launcher::Arrival& arrival = job.start().arrival();
  ABSL_ASSIGN_OR_RETURN(const std::string harness, ConversationHarness(arrival.surface()));
  if (!arrival.has_parcel()) {
    ABSL_ASSIGN_OR_RETURN(const LocalAgent agent, FindLocalAgent(transit, arrival.surface()));
    return ReadLocalConversation(harness, arrival.session_id(), agent.home);
  }
  Conversation conversation = {.harness = harness, .origin_id = arrival.session_id()};
  api::ConversationPart which;
  which.set_launch_id(job.launch_id());
  for (; which.part() < arrival.parcel().conversation_parts(); which.set_part(which.part() + 1)) {
    ABSL_ASSIGN_OR_RETURN(const auto part, transit.client.Call<api::ConversationPart>(
                                               "launches.conversation.get", which));
    ABSL_ASSIGN_OR_RETURN(const std::string lines, Decompress(part.data(), kConversationPartBytes));
    conversation.lines.append(lines);
  }
  return conversation;
}

absl::StatusOr<PlacedConversation> CarryConversation(const Transit& transit,
                                                     const launcher::Job& job,
                                                     const ConversationTarget& target) {
  ABSL_ASSIGN_OR_RETURN(Conversation conversation, ReceiveConversation(transit, job));
  conversation.folder = job.start().arrival().directory();
  return PlaceConversation(conversation, target);
}

}  // namespace

absl::StatusOr<LocalAgent> FindLocalAgent(const Transit& transit, std::string_view surface) {
  const Manifest* manifest = FindManifest(surface);
  if (manifest == nullptr) return routing::UnsupportedSurface(surface);
  ABSL_ASSIGN_OR_RETURN(const AgentProgram program, transit.launcher.host().find_agent(*manifest));
  return LocalAgent{manifest, manifest->Home(program.environment)};
}

absl::Status ReceiveWork(const Transit& transit, launcher::Job& job) {
  ABSL_ASSIGN_OR_RETURN(const launcher::Workspace workspace, transit.launcher.Locate(job));
  if (transit.launcher.runs().Has(job.id())) return absl::OkStatus();
  launcher::Start& start = *job.mutable_start();
  ABSL_ASSIGN_OR_RETURN(const LocalAgent agent,
                        FindLocalAgent(transit, start.selection().surface()));
  const std::string harness(agent.manifest->id);

  if (start.arrival().take_handoff()) {
    ABSL_ASSIGN_OR_RETURN(const api::TakenHandoff taken, TakeHandoff(transit.client, transit.config,
                                                                     {.link = start.handoff_id(),
                                                                      .into = workspace.directory(),
                                                                      .agent = harness,
                                                                      .agent_home = agent.home,
                                                                      .unattended = true}));
    start.set_resume_session_id(taken.conversation_id());
    start.set_notice(absl::StrJoin(taken.notes(), " "));
    return absl::OkStatus();
  }

  if (start.arrival().has_parcel()) ABSL_RETURN_IF_ERROR(ReceiveFiles(transit, start, workspace));
  const absl::StatusOr<PlacedConversation> placed =
      CarryConversation(transit, job,
                        {.harness = harness,
                         .folder = workspace.directory(),
                         .agent_home = agent.home,
                         .context_tokens = start.selection().context_window()});
  if (absl::IsUnavailable(placed.status())) return placed.status();
  if (placed.ok()) {
    start.set_resume_session_id(placed->id);
  } else {
    start.set_task(absl::StrCat(start.arrival().first_task(), "\n\n", start.task()));
    start.set_notice(absl::StrCat("It has the files and the task, but not the conversation. ",
                                  placed.status().message()));
  }
  return absl::OkStatus();
}

}  // namespace yoke
