// Making a handoff: whom it is for, and which session is meant.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/capture/session_state.h"
#include "relay/conversation/placement.h"
#include "relay/harness/manifest.h"
#include "yoke/engine/accounts/accounts.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/handoffs/functions.h"
#include "yoke/engine/handoffs/records.h"
#include "yoke/engine/projects/projects.h"

namespace yoke {
namespace {

// With no session open, those that worked this lately could be meant.
constexpr absl::Duration kLately = absl::Hours(24);

// Sets the audience and the fields that go with it.
absl::Status Address(Call& call, std::string_view to, api::Handoff& handoff) {
  to = absl::StripAsciiWhitespace(to);
  handoff.set_audience("self");
  handoff.set_recipient_id(call.caller().account_id);
  if (to.empty()) return absl::OkStatus();
  if (absl::EqualsIgnoreCase(to, "team")) {
    handoff.set_audience("team");
    handoff.set_to("team");
    handoff.clear_recipient_id();
  } else if (const size_t colon = to.rfind(':'); colon != std::string_view::npos) {
    handoff.set_audience("device");
    handoff.set_to_device(OneLine(to.substr(0, colon)));
    if (handoff.to_device().empty()) {
      return UsageError("--to names no computer before the colon.", "List them: yield devices");
    }
    ABSL_ASSIGN_OR_RETURN(*handoff.mutable_to_agent(), ConversationHarness(to.substr(colon + 1)));
    handoff.set_to(absl::StrCat(handoff.to_device(), ":", handoff.to_agent()));
  } else if (FindManifest(to) != nullptr) {
    ABSL_ASSIGN_OR_RETURN(*handoff.mutable_to_agent(), ConversationHarness(to));
    handoff.set_to(handoff.to_agent());
  } else {
    const absl::StatusOr<std::string> person = FindAccount(call, absl::StripPrefix(to, "@"));
    if (RefusalCode(person.status()) == "account_not_found") {
      return Refusal("recipient_unknown",
                     absl::StrCat("There is no agent or person called ", OneLine(to), "."),
                     "Give an agent (claude-code, codex), DEVICE:AGENT, `team`, or a name from: "
                     "yoke accounts list",
                     absl::StatusCode::kNotFound);
    }
    ABSL_RETURN_IF_ERROR(person.status());
    if (*person != call.caller().account_id) handoff.set_audience("person");
    handoff.set_recipient_id(*person);
    ABSL_ASSIGN_OR_RETURN(*handoff.mutable_to(), AccountName(call, *person));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<CapturedSession>> Named(Call& call, const std::string& name) {
  // A conversation can have several files, and copies on other computers.
  ABSL_ASSIGN_OR_RETURN(
      std::vector<CapturedSession> found,
      SelectCapturedSessions(call,
                             "conversation_id = ? AND machine_id = ? AND parent_id = '' "
                             "ORDER BY active_ms DESC LIMIT 1",
                             {name, call.caller().machine_id}));
  if (!found.empty()) return found;
  ABSL_ASSIGN_OR_RETURN(CapturedSession one, FindCapturedSession(call, name));
  if (!one.session.parent_id().empty()) {
    ABSL_ASSIGN_OR_RETURN(one, FindCapturedSession(call, std::string(one.session.parent_id())));
  }
  found.push_back(std::move(one));
  return found;
}

absl::StatusOr<std::vector<CapturedSession>> WorkingIn(Call& call, const std::string& root) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<CapturedSession> found,
      SelectCapturedSessions(call,
                             "machine_id = ? AND parent_id = '' AND folder >= ? AND folder < ? "
                             "ORDER BY active_ms DESC",
                             {call.caller().machine_id, root, root + "0"}));
  absl::flat_hash_set<std::string> conversations;
  std::erase_if(found, [&](const CapturedSession& one) {
    const capture::Session& session = one.session;
    return (session.repository_root() != root && session.folder() != root) ||
           (session.turn_count() == 0 && session.origin_id().empty()) ||
           !conversations.insert(session.conversation_id()).second;
  });
  const auto open = [&](const CapturedSession& one) {
    // A copy that nobody has resumed yet is not open.
    return one.session.turn_count() > 0 &&
           CurrentState(one.session, call.now()) != capture::Session::ENDED;
  };
  const bool any_open = std::ranges::any_of(found, open);
  std::erase_if(found, [&](const CapturedSession& one) {
    const int64_t last_ms = std::max(one.session.active_ms(), one.session.started_ms());
    return any_open ? !open(one) : absl::FromUnixMillis(last_ms) < call.now() - kLately;
  });
  return found;
}

absl::Status QueueRemoteRun(Call& call, api::Handoff& handoff, const fleet::RoutingTable& routing) {
  const std::vector<HandoffRunner>& runners = Registered<HandoffRunner>::All();
  if (!runners.empty()) return runners.front().queue(call, handoff, routing);
  return Refusal("remote_run_unavailable", "This universe cannot run a handoff on a computer.",
                 "Leave out --to, and run `yield take` there.");
}

}  // namespace

absl::StatusOr<api::HandoffPreparation> PrepareHandoff(Call& call,
                                                       const api::PrepareHandoffRequest& request) {
  api::Handoff handoff;
  ABSL_RETURN_IF_ERROR(Address(call, request.to(), handoff));
  api::HandoffPreparation preparation;
  preparation.set_shared(handoff.recipient_id() != call.caller().account_id);
  preparation.set_remote_run(!handoff.to_device().empty());
  if (request.no_session()) return preparation;
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<CapturedSession> found,
      request.session().empty() ? WorkingIn(call, request.root()) : Named(call, request.session()));
  for (const CapturedSession& one : found) {
    api::HandoffPreparation::Session& session = *preparation.add_sessions();
    session.set_id(one.session.id());
    session.set_agent(one.session.harness());
    session.set_title(one.session.title());
  }
  return preparation;
}

absl::StatusOr<api::Handoff> CreateHandoff(Call& call, const api::CreateHandoffRequest& request) {
  ABSL_RETURN_IF_ERROR(CheckLength("task", request.task()));
  api::Handoff handoff;
  handoff.set_id(RandomHex(6));
  handoff.set_state(handoff_state::kOpen);
  handoff.set_task(ValidUtf8(absl::StripAsciiWhitespace(request.task())));
  handoff.set_giver_id(call.caller().account_id);
  ABSL_ASSIGN_OR_RETURN(*handoff.mutable_giver(), AccountName(call, handoff.giver_id()));
  ABSL_RETURN_IF_ERROR(Address(call, request.to(), handoff));

  ABSL_ASSIGN_OR_RETURN(const api::Project project, ResolveProject(call, request.project_id()));
  handoff.set_project_id(project.id());
  handoff.set_project(project.name());
  handoff.set_remote(project.remote());
  handoff.set_root_commit(project.root_commit());

  ABSL_ASSIGN_OR_RETURN(const api::Snapshot snapshot, OwnSnapshot(call, request.snapshot_id()));
  handoff.set_snapshot_id(snapshot.id());
  handoff.set_folder(snapshot.root());
  handoff.set_branch(snapshot.branch());
  *handoff.mutable_created_at() = ToTimestamp(call.now());
  *handoff.mutable_expires_at() =
      ToTimestamp(std::min(FromTimestamp(snapshot.pinned_until()), call.now() + kHandoffLifetime));

  if (!request.session_id().empty()) {
    ABSL_ASSIGN_OR_RETURN(const CapturedSession captured,
                          FindCapturedSession(call, request.session_id()));
    handoff.set_session_id(captured.session.id());
    handoff.set_conversation_id(captured.session.conversation_id());
    handoff.set_session_bytes(captured.session.bytes());
    handoff.set_agent(captured.session.harness());
    handoff.set_title(captured.session.title());
    handoff.set_turns(captured.session.turn_count());
    // A title may be a prompt cut short, in the middle of a secret that is then not recognised.
    if (handoff.recipient_id() != handoff.giver_id() && handoff.title().ends_with("…")) {
      const size_t space = handoff.title().rfind(' ');
      handoff.set_title(space == std::string::npos ? "" : handoff.title().substr(0, space) + " …");
    }
  }
  if (!handoff.to_device().empty()) {
    ABSL_RETURN_IF_ERROR(QueueRemoteRun(call, handoff, request.routing()));
  }
  ABSL_RETURN_IF_ERROR(SaveHandoff(call, handoff));
  return HandoffForCaller(call, std::move(handoff));
}

}  // namespace yoke
