#include "yoke/client/handoffs/take.h"

#include <future>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "relay/conversation/placement.h"
#include "yoke/client/handoffs/sharing.h"
#include "yoke/client/handoffs/stored_conversation.h"
#include "yoke/client/handoffs/workspace.h"
#include "yoke/client/snapshots/restore.h"

namespace yoke {
namespace {

// In the checkout's git folder, where no snapshot can put one.
constexpr std::string_view kMarker = "yield-handoff";

bool IsOwn(const api::Handoff& handoff) {
  return handoff.giver_id() ==
         (handoff.taker_id().empty() ? handoff.recipient_id() : handoff.taker_id());
}

absl::StatusOr<Conversation> LoadConversation(Client& client, const api::Handoff& handoff,
                                              const std::string& agent) {
  if (IsOwn(handoff)) {
    return LoadStoredConversation(client, handoff.session_id(), handoff.session_bytes());
  }
  api::HandoffConversationRequest request;
  request.set_id(handoff.id());
  request.set_max_bytes(static_cast<int64_t>(TextBudget(agent)));
  ABSL_ASSIGN_OR_RETURN(const auto told,
                        client.Call<api::HandoffConversation>("handoffs.conversation", request));
  Conversation conversation = {.harness = handoff.agent(),
                               .origin_id = handoff.session_id(),
                               .folder = handoff.folder(),
                               .title = handoff.title(),
                               .text = {.shortened = told.shortened()}};
  conversation.text.messages.reserve(told.messages_size());
  for (const api::HandoffConversation::Message& message : told.messages()) {
    conversation.text.messages.push_back({message.from_user(), message.text(), message.time_ms()});
  }
  return conversation;
}

std::string AgentNote(const api::Handoff& handoff, bool unattended) {
  std::string note = IsOwn(handoff) ? "The user handed this work over."
                                    : absl::StrCat("The earlier turns were ", handoff.giver(),
                                                   "'s, who handed this work to the present user.");
  if (!handoff.task().empty()) absl::StrAppend(&note, " The task: ", handoff.task());
  if (unattended) return note;
  return absl::StrCat(note,
                      "\nWhen it is finished, `yield done \"RESULT\"` sends the files back; "
                      "`yield need-human \"WHY\"` says that it waits on its giver.");
}

absl::Status Place(const Conversation& conversation, const TakeHandoffOptions& options,
                   const std::string& agent, api::TakenHandoff& taken) {
  ABSL_ASSIGN_OR_RETURN(
      const PlacedConversation placed,
      PlaceConversation(conversation, {.harness = agent,
                                       .folder = taken.directory(),
                                       .agent_home = options.agent_home,
                                       .note = AgentNote(taken.handoff(), options.unattended)}));
  taken.set_agent(placed.harness);
  taken.set_conversation_id(placed.id);
  taken.set_converted(placed.converted);
  taken.mutable_resume_words()->Assign(placed.resume_words.begin(), placed.resume_words.end());
  taken.set_resume_command(CommandInFolder(taken.directory(), placed.resume_words));
  if (placed.shortened)
    taken.add_notes("The conversation was shortened to fit the agent's window.");
  return absl::OkStatus();
}

// The claim comes last, so that a restore that fails or is killed leaves the handoff open.
absl::StatusOr<api::Handoff> Claim(Client& client, const Config& config,
                                   const api::Handoff& handoff,
                                   const api::RestoredSnapshot& restored, const std::string& near) {
  ABSL_RETURN_IF_ERROR(AttachHistory(
      client, restored.snapshot(), FindClone(config, near, handoff.remote(), handoff.root_commit()),
      restored.directory()));
  ABSL_RETURN_IF_ERROR(MarkHandoffFolder(restored.directory(), handoff.id()));
  api::ClaimHandoffRequest claim;
  claim.set_id(handoff.id());
  claim.set_machine(config.machine_name);
  claim.set_folder(restored.directory());
  return client.Call<api::Handoff>("handoffs.claim", claim);
}

void RemoveRestored(const std::string& directory, bool keep_folder) {
  if (!keep_folder) return RemoveTree(directory).IgnoreError();
  for (const std::string& name : ListDirectory(directory).value_or(std::vector<std::string>())) {
    RemoveTree(JoinPath(directory, name)).IgnoreError();
  }
}

}  // namespace

absl::StatusOr<api::TakenHandoff> TakeHandoff(Client& client, const Config& config,
                                              const TakeHandoffOptions& options) {
  std::string agent;
  if (!options.agent.empty()) {
    ABSL_ASSIGN_OR_RETURN(agent, ConversationHarness(options.agent));
  }
  api::HandoffReference reference;
  reference.set_link(options.link);
  ABSL_ASSIGN_OR_RETURN(const auto offered,
                        client.Call<api::Handoff>("handoffs.get_open", reference));
  if (agent.empty()) agent = offered.to_agent().empty() ? offered.agent() : offered.to_agent();

  // It is fetched while the files are written.
  std::future<absl::StatusOr<Conversation>> loading;
  if (!offered.session_id().empty()) {
    loading =
        std::async(std::launch::async, [&] { return LoadConversation(client, offered, agent); });
  }

  api::RestoreSnapshotRequest restore;
  restore.set_id(offered.snapshot_id());
  restore.set_into(options.into);
  const bool existed = Exists(options.into);
  const absl::StatusOr<api::RestoredSnapshot> restored = RestoreSnapshot(client, restore);
  absl::StatusOr<api::Handoff> claimed =
      restored.ok() ? Claim(client, config, offered, *restored, options.near) : restored.status();
  if (!claimed.ok()) {
    if (restored.ok()) RemoveRestored(restored->directory(), existed);
    // Losing it to another taker can also show as files that may no longer be read.
    absl::Status now = client.Call<api::Handoff>("handoffs.get_open", reference).status();
    return now.ok() || absl::IsUnavailable(now) ? claimed.status() : now;
  }

  api::TakenHandoff taken;
  *taken.mutable_handoff() = *std::move(claimed);
  taken.set_directory(restored->directory());
  if (const std::string note = LeftOutNote(restored->snapshot()); !note.empty())
    taken.add_notes(note);
  if (offered.session_id().empty()) {
    taken.add_notes("It has no conversation, only files.");
    return taken;
  }
  const absl::StatusOr<Conversation> conversation = loading.get();
  const absl::Status placed =
      conversation.ok() ? Place(*conversation, options, agent, taken) : conversation.status();
  if (!placed.ok()) {
    taken.add_notes(absl::StrCat("The conversation was not placed. ", placed.message(),
                                 " Read it with: yield show --full ", offered.id()));
  }
  return taken;
}

absl::Status MarkHandoffFolder(const std::string& directory, const std::string& id) {
  const std::optional<Checkout> checkout = FindCheckout(directory);
  if (!checkout) return HandoffAt(directory).status();
  return WriteFileAtomically(JoinPath(checkout->git_dir, kMarker), id + "\n");
}

absl::StatusOr<std::string> HandoffAt(const std::string& directory) {
  if (const std::optional<Checkout> checkout = FindCheckout(directory)) {
    const absl::StatusOr<std::string> id = ReadFile(JoinPath(checkout->git_dir, kMarker), 1000);
    if (id.ok()) return std::string(absl::StripAsciiWhitespace(*id));
  }
  return Refusal("not_a_handoff", absl::StrCat(directory, " was not made by `yield take`."),
                 "Run it in the folder that `yield take` printed. `yield show LINK` names it.");
}

}  // namespace yoke
