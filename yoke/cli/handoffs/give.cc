#include "yoke/cli/handoffs/give.h"

#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/handoffs/states.h"
#include "yoke/cli/handoffs/capture_config.h"
#include "yoke/cli/setup/checkout.h"
#include "yoke/client/capture/sync.h"
#include "yoke/client/handoffs/sharing.h"
#include "yoke/client/handoffs/workspace.h"
#include "yoke/client/snapshots/checkout.h"
#include "yoke/config/routing/routing.h"

namespace yoke {
namespace {

constexpr int kMaxOffered = 8;

// A clone needs no `yield connect` of its own once another was connected.
absl::StatusOr<std::string> ProjectOf(Context& context, const Config& config,
                                      const Checkout& checkout) {
  if (const RegisteredCheckout* known = config.CheckoutAt(checkout.root)) return known->project_id;
  ABSL_ASSIGN_OR_RETURN(const auto list,
                        context.Call<api::ProjectList>("projects.list", api::Empty()));
  for (const api::Project& project : list.projects()) {
    if (IsCloneOf(checkout, project.remote(), project.root_commit())) return project.id();
  }
  return Refusal("project_not_connected",
                 absl::StrCat(checkout.root, " is not connected to a project."),
                 "Run: yield connect");
}

absl::StatusOr<std::string> ChooseSession(Context& context, const api::HandoffPreparation& found) {
  if (found.sessions().empty()) {
    return Refusal("no_live_session", "No session has worked in this checkout in the last day.",
                   "Name one from `yield ps --all` with --session ID, or hand over the files alone "
                   "with --no-session.",
                   absl::StatusCode::kNotFound);
  }
  if (found.sessions_size() == 1) return found.sessions(0).id();
  std::vector<std::string> named;
  bool asking = !context.json();
  for (const api::HandoffPreparation::Session& session : found.sessions()) {
    if (named.size() == kMaxOffered) break;
    named.push_back(absl::StrCat(session.id(), " (", session.agent(), ", \"",
                                 Ellipsize(OneLine(session.title()), 50), "\")"));
    const std::optional<bool> answer =
        asking ? Confirm(absl::StrCat("Hand off ", named.back(), "?")) : std::nullopt;
    if (answer == true) return session.id();
    asking = answer.has_value();
  }
  return Refusal("session_ambiguous",
                 absl::StrCat(found.sessions_size(),
                              " sessions could be meant: ", absl::StrJoin(named, ", "), "."),
                 "Name one with --session ID, or run `yield` from inside it.");
}

// A handoff must not end short of what was said, so a session that cannot be read stops it.
absl::Status CatchUp(Client& client, const std::string& conversation_id) {
  api::CaptureSyncRequest request;
  request.set_conversation_id(conversation_id);
  ABSL_ASSIGN_OR_RETURN(const api::CaptureSyncResult synced, SyncCapture(client, request));
  if (conversation_id.empty() || synced.problems().empty()) return absl::OkStatus();
  const api::CaptureProblem& problem = synced.problems(0);
  return Refusal(problem.code(), problem.message(), problem.recovery_hint());
}

absl::StatusOr<absl::Duration> Lifetime(const api::GiveHandoffRequest& request) {
  if (!request.has_valid_for()) return kHandoffLifetime;
  const absl::Duration lifetime = FromDurationMessage(request.valid_for());
  if (lifetime > absl::ZeroDuration() && lifetime <= kHandoffLifetime) return lifetime;
  return UsageError("--valid-for takes up to 30 days.", "For example: --valid-for 2d");
}

}  // namespace

absl::StatusOr<api::Project> ConnectRepository(Context& context,
                                               const api::ConnectRepositoryRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const Checkout checkout, CheckoutToSnapshot(CurrentDirectory()));
  ABSL_RETURN_IF_ERROR(SetUpMachine().status());
  ABSL_ASSIGN_OR_RETURN(const Config config, UseCaptureConfig(context));
  // As --env does: the checkout is registered under the active connection's name.
  setenv("YOKE_ENV", config.active.c_str(), 1);
  context.Reload();
  return ConnectCheckout(context, checkout, request.prefix());
}

absl::StatusOr<api::GivenHandoff> GiveHandoff(Context& context,
                                              const api::GiveHandoffRequest& request) {
  if (request.no_session() && !request.session().empty()) {
    return UsageError("--session and --no-session contradict each other.", "Give one of them.");
  }
  ABSL_ASSIGN_OR_RETURN(const absl::Duration lifetime, Lifetime(request));
  const std::string directory = CurrentDirectory();
  const std::optional<Checkout> checkout = FindCheckout(directory);
  if (!checkout) {
    return Refusal("not_a_repository",
                   "`yield` alone hands off a repository's session, and this is not in one.",
                   "Run it in the repository, or see the other commands: yield --help");
  }
  ABSL_RETURN_IF_ERROR(PermittedSnapshot(*checkout, directory).status());
  if (!request.no_session()) ABSL_RETURN_IF_ERROR(RequireCaptureLogin().status());
  ABSL_ASSIGN_OR_RETURN(const Config config, UseCaptureConfig(context));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());

  api::CreateHandoffRequest create;
  create.set_task(request.task());
  create.set_to(request.to());
  ABSL_ASSIGN_OR_RETURN(*create.mutable_project_id(), ProjectOf(context, config, *checkout));

  api::PrepareHandoffRequest prepare;
  prepare.set_root(checkout->root);
  prepare.set_to(request.to());
  prepare.set_no_session(request.no_session());
  prepare.set_session(request.session().empty() ? context.session_id() : request.session());
  if (!request.no_session()) {
    ABSL_RETURN_IF_ERROR(CatchUp(*client, request.session().empty() ? context.session_id() : ""));
  }
  ABSL_ASSIGN_OR_RETURN(const auto prepared,
                        context.Call<api::HandoffPreparation>("handoffs.prepare", prepare));
  if (!request.no_session()) {
    ABSL_ASSIGN_OR_RETURN(*create.mutable_session_id(), ChooseSession(context, prepared));
  }
  if (prepared.remote_run()) *create.mutable_routing() = RoutingTableOf(config.document);

  api::TakeSnapshotRequest take;
  take.set_connection(config.active);
  take.set_directory(directory);
  take.set_session_id(create.session_id());
  take.set_commits(prepared.remote_run() ? api::TakeSnapshotRequest::ALL
                                         : api::TakeSnapshotRequest::UNPUSHED);
  *take.mutable_pinned_until() = ToTimestamp(absl::Now() + lifetime);
  ABSL_ASSIGN_OR_RETURN(const api::Snapshot snapshot, TakeSnapshot(*client, take));
  create.set_snapshot_id(snapshot.id());

  const absl::Status safe =
      prepared.shared()
          ? CheckUncommittedForSecrets(
                *client, snapshot, {request.allow_secret().begin(), request.allow_secret().end()})
          : absl::OkStatus();
  absl::StatusOr<api::Handoff> handoff =
      safe.ok() ? context.Call<api::Handoff>("handoffs.create", create) : safe;
  if (!handoff.ok()) {
    if (!absl::IsUnavailable(handoff.status())) UnpinSnapshot(*client, snapshot);
    return handoff.status();
  }
  api::GivenHandoff given;
  *given.mutable_handoff() = *std::move(handoff);
  if (const std::string note = LeftOutNote(snapshot); !note.empty()) given.add_notes(note);
  return given;
}

}  // namespace yoke
