#include <algorithm>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/capture/discovery.h"
#include "relay/capture/login.h"
#include "relay/conversation/placement.h"
#include "yoke/api/recall/recall.pb.h"
#include "yoke/cli/capture/connection.h"
#include "yoke/cli/command.h"
#include "yoke/cli/handoffs/opening.h"
#include "yoke/cli/recall/render.h"
#include "yoke/client/handoffs/stored_conversation.h"
#include "yoke/client/handoffs/workspace.h"
#include "yoke/client/snapshots/restore.h"
#include "yoke/engine/recall/session_text.h"

namespace yoke {
namespace {

constexpr int kCandidates = 3;
constexpr int kMaxPick = 100;
constexpr absl::Duration kLately = absl::Hours(30 * 24);

absl::StatusOr<api::PsResult> Ps(Context& context, const api::PsRequest& request) {
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  return context.Call<api::PsResult>("recall.ps", request);
}

absl::StatusOr<api::SearchResult> Search(Context& context, const api::SearchRequest& request) {
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  return context.Call<api::SearchResult>("recall.search", request);
}

absl::StatusOr<api::ContinueResult> Pick(Context& context, const api::ContinueRequest& request) {
  const int pick = request.has_pick() ? request.pick() : 1;
  if (pick < 1 || pick > kMaxPick) {
    return UsageError(absl::StrCat("--pick takes a number from 1 to ", kMaxPick, "."),
                      "Use the number that a candidate is listed under: --pick 2");
  }
  api::SearchRequest search;
  *search.mutable_words() = request.words();
  search.set_limit(std::max(kCandidates, pick));
  search.set_skip_conversation(context.session_id());
  if (!request.all()) *search.mutable_since() = ToTimestamp(absl::Now() - kLately);
  ABSL_ASSIGN_OR_RETURN(api::SearchResult found, Search(context, search));

  const std::string words = ShellQuote(absl::StrJoin(request.words(), " "));
  if (found.sessions().empty()) {
    return Refusal("no_session_matches",
                   absl::StrCat("No session", request.all() ? "" : " of the last 30 days",
                                " matches ", words, "."),
                   request.all() ? "Try other words, or see what is captured: yield status"
                                 : "Look further back: yield continue --all " + words,
                   absl::StatusCode::kNotFound);
  }
  if (pick > found.sessions_size()) {
    return Refusal("pick_out_of_range",
                   absl::StrCat("There is no candidate ", pick, ": the last that matches ", words,
                                " is ", found.sessions_size(), "."),
                   "Pick a lower number, or leave out --pick.", absl::StatusCode::kOutOfRange);
  }
  api::ContinueResult result;
  result.mutable_sessions()->Swap(found.mutable_sessions());
  result.set_picked(pick);
  return result;
}

// Agents clear out old session files, and cannot resume those.
bool AgentDeletedIt(const api::RecalledSession& session) {
  const auto login = ReadCaptureLogin(MachineHome());
  std::vector<AgentHome> homes =
      AgentHomes(login.ok() && login->has_value() ? (*login)->agent_homes
                                                  : AgentHomePaths(CurrentEnvironment()));
  std::erase_if(homes,
                [&](const AgentHome& home) { return home.format->harness != session.agent(); });
  const Discovery found = DiscoverSessionFiles(homes);
  return found.problems.empty() &&
         !found.files.contains(FileKey(session.agent(), session.conversation_id()));
}

// A session without a snapshot is still worth its last turns, unless files were asked for.
absl::Status Restore(Context& context, const api::RecalledSession& session, const std::string& into,
                     api::ContinueResult& result) {
  api::RestoreSnapshotRequest request;
  request.set_id(session.id());
  request.set_into(into);
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  const absl::StatusOr<api::RestoredSnapshot> restored = RestoreSnapshot(*client, request);
  if (into.empty() && RefusalCode(restored.status()) == "snapshot_not_found") {
    result.add_notes(
        absl::StrCat("It has no snapshot to restore. Read all of it: yield session read ",
                     ShellQuote(session.id())));
    return absl::OkStatus();
  }
  ABSL_RETURN_IF_ERROR(restored.status());
  result.set_folder(restored->directory());
  result.set_restored(true);

  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const api::Snapshot& snapshot = restored->snapshot();
  const std::string clone =
      FindClone(*config, CurrentDirectory(), snapshot.project(), snapshot.project());
  if (clone.empty() || !AttachHistory(*client, snapshot, clone, result.folder()).ok()) {
    result.add_notes(absl::StrCat(
        "The files come without git history: ",
        clone.empty() ? "run this in a clone to have it." : "their commit was never pushed."));
  }
  return absl::OkStatus();
}

absl::Status PlaceCopy(Context& context, const api::RecalledSession& session,
                       api::ContinueResult& result) {
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  ABSL_ASSIGN_OR_RETURN(Conversation conversation, LoadStoredConversation(*client, session.id()));
  if (!result.restored()) conversation.folder.clear();  // Its files have not moved.
  ABSL_ASSIGN_OR_RETURN(
      const PlacedConversation placed,
      PlaceConversation(conversation,
                        {.harness = result.agent(), .folder = CanonicalPath(result.folder())}));
  result.set_conversation_id(placed.id);
  result.set_resume_command(CommandInFolder(result.folder(), placed.resume_words));
  if (placed.shortened)
    result.add_notes("The conversation was shortened to fit the agent's window.");
  return absl::OkStatus();
}

absl::Status Prepare(Context& context, const api::ContinueRequest& request,
                     api::ContinueResult& result) {
  const api::RecalledSession& session = result.sessions(result.picked() - 1);
  if (session.state() == "running" || session.state() == "waiting") {
    result.add_notes(
        absl::StrCat("It was last seen ", session.state(), ", so it may still be open."));
  }
  if (session.here() && IsDirectory(session.folder()) && request.into().empty()) {
    result.set_folder(session.folder());
    if (result.agent() == session.agent() && !AgentDeletedIt(session)) {
      result.set_conversation_id(session.conversation_id());
      result.set_resume_command(NativeResumeCommand(session));
    }
    if (!result.resume_command().empty()) return absl::OkStatus();
  } else {
    if (request.into().empty()) {
      result.add_notes(absl::StrCat("Its folder, ", session.folder(), ", is ",
                                    session.here() ? "gone" : "on " + session.machine(), "."));
    }
    ABSL_RETURN_IF_ERROR(Restore(context, session, request.into(), result));
  }
  if (const absl::Status placed =
          result.folder().empty() ? absl::OkStatus() : PlaceCopy(context, session, result);
      !placed.ok()) {
    result.add_notes(absl::StrCat("The conversation was not placed. ", placed.message(),
                                  " Read it with: yield session read ", ShellQuote(session.id())));
  }
  api::RecentTurnsRequest last;
  last.set_session_id(session.id());
  ABSL_ASSIGN_OR_RETURN(auto turns, context.Call<api::RecentTurns>("recall.recent_turns", last));
  result.mutable_last_turns()->Swap(turns.mutable_turns());
  return absl::OkStatus();
}

absl::StatusOr<api::ContinueResult> Continue(Context& context,
                                             const api::ContinueRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::ContinueResult result, Pick(context, request));
  result.set_agent(result.sessions(result.picked() - 1).agent());
  if (!request.agent().empty()) {
    ABSL_ASSIGN_OR_RETURN(*result.mutable_agent(), ConversationHarness(request.agent()));
  }
  if (request.open()) ABSL_RETURN_IF_ERROR(CheckOpenable(context, result.agent()));
  ABSL_RETURN_IF_ERROR(Prepare(context, request, result));
  if (!request.open() || result.resume_command().empty()) return result;
  RenderContinue(result, context.out());
  return OpenAgent(context, result.agent(), result.folder(),
                   ResumeWords(result.agent(), result.conversation_id()));
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yield ps", "List your sessions, and what needs you", &Ps, &RenderPs),
    CliCommand::Running("yield search", "Find sessions by describing the work", &Search,
                        &RenderSearch),
    CliCommand::Running("yield continue", "Find earlier work and pick it up", &Continue,
                        &RenderContinue),
});

}  // namespace
}  // namespace yoke
