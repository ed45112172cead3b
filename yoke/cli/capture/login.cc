// yield login, logout and sync.

#include "relay/capture/login.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/refusal.h"
#include "relay/capture/discovery.h"
#include "relay/capture/pause.h"
#include "yoke/api/flag.pb.h"
#include "yoke/cli/capture/connection.h"
#include "yoke/cli/capture/extensions.h"
#include "yoke/cli/capture/progress_bar.h"
#include "yoke/cli/capture/wording.h"
#include "yoke/cli/command.h"
#include "yoke/client/capture/sync.h"
#include "yoke/client/capture/uplink.h"
#include "yoke/client/join.h"
#include "yoke/config/connections.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

using Notes = std::vector<std::string>;

void NoteRefusal(const absl::Status& status, Notes& notes) {
  if (!status.ok()) notes.push_back(absl::StrCat(status.message(), " ", RecoveryHint(status)));
}

PassOptions Showing(ProgressBar& bar) {
  return {.on_progress = [&bar](uint64_t done, uint64_t total) { bar.Show(done, total); }};
}

// The name of the connection that capture is to use.
absl::StatusOr<std::string> ChooseConnection(Context& context,
                                             const api::CaptureLoginRequest& request,
                                             const std::optional<CaptureLogin>& before) {
  if (!request.invitation().empty()) {
    ABSL_ASSIGN_OR_RETURN(const JoinedServer joined,
                          JoinServer(request.invitation(), "", /*activate=*/true));
    context.Reload();
    return joined.connection;
  }
  if (before && GetEnv("YOKE_ENV").empty()) return before->connection;
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  return config->active;
}

// History leaves this computer only if the user agrees.
bool WantsHistory(const api::CaptureLoginRequest& request, const Connection& connection,
                  const std::vector<AgentHome>& homes, Notes& notes) {
  if (request.new_only()) return false;
  if (request.yes() || connection.transport != Connection::kHttps) return true;
  const Discovery found = DiscoverSessionFiles(homes);
  uint64_t bytes = 0;
  for (const auto& [key, file] : found.files) bytes += file.stamp.size();
  if (bytes == 0 ||
      Confirm(absl::StrCat("Upload ", CountOf(std::ssize(found.files), "earlier session"), " (",
                           FormatBytes(bytes), ") to ", connection.api_url, "?"))
          .value_or(false)) {
    return true;
  }
  notes.emplace_back("Earlier sessions were not uploaded. To upload them: yield login --yes");
  return false;
}

absl::StatusOr<api::CaptureLoginResult> Login(Context& context,
                                              const api::CaptureLoginRequest& request) {
  ABSL_RETURN_IF_ERROR(SetUpMachine().status());
  context.Reload();
  const std::string home = MachineHome();
  ABSL_RETURN_IF_ERROR(ReadPrivacy(home).status());
  const std::optional<CaptureLogin> before = ReadCaptureLogin(home).value_or(std::nullopt);
  CaptureLogin login = {.since = absl::Now(), .agent_homes = AgentHomePaths(CurrentEnvironment())};
  ABSL_ASSIGN_OR_RETURN(login.connection, ChooseConnection(context, request, before));
  const bool again = before && before->connection == login.connection;
  if (again) login.since = before->since;
  context.UseConnection(login.connection);
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  ABSL_ASSIGN_OR_RETURN(const Connection* connection, FindConnection(*config, login.connection));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  ClientUplink uplink(*client);
  ABSL_RETURN_IF_ERROR(uplink.CheckIn(*config, /*following=*/true));

  api::CaptureLoginResult result;
  result.set_connection(login.connection);
  result.set_machine_id(config->machine_id);
  Notes notes;
  const std::vector<AgentHome> homes = AgentHomes(login.agent_homes);
  ABSL_ASSIGN_OR_RETURN(const capture::Marks skipped, ReadHistoryMarks(home));
  // Logging in again never drops what was written since the first time.
  const bool has_all = again && skipped.time_ms() == 0;
  result.set_new_only(!has_all && !WantsHistory(request, *connection, homes, notes));
  {
    ABSL_ASSIGN_OR_RETURN(const Fd lock, LockImport(/*wait=*/true));
    if (before && !again) {
      // The old connection must not be sent what is agreed to for the new one.
      ABSL_RETURN_IF_ERROR(RemoveCaptureLogin(home));
      AskRelay("capture", "reload").IgnoreError();
    }
    if (!result.new_only()) ABSL_RETURN_IF_ERROR(StopSkippingHistory(home));
    if (result.new_only() && !again) ABSL_RETURN_IF_ERROR(SkipHistory(home, homes));
    ABSL_RETURN_IF_ERROR(WriteCaptureLogin(home, login));
    ProgressBar bar;
    Capturer capturer(home, homes, uplink);
    ABSL_ASSIGN_OR_RETURN(*result.mutable_imported(), SyncWith(capturer, login, {}, Showing(bar)));
  }
  for (const LoginStep& step : Registered<LoginStep>::All()) {
    if (step.login != nullptr) NoteRefusal(step.login(context, request.yes(), notes), notes);
  }
  const absl::Status started = StartRelay().status();
  NoteRefusal(started.ok() ? AskRelay("capture", "reload").status() : started, notes);
  result.mutable_notes()->Assign(notes.begin(), notes.end());
  return result;
}

void RenderSync(const api::CaptureSyncResult& result, Terminal& out) {
  out.Line(result.sessions() == 0 ? "Nothing new to capture."
                                  : absl::StrCat("Captured ", FormatBytes(result.bytes()), " from ",
                                                 CountOf(result.sessions(), "session"), "."));
  if (result.excluded_sessions() > 0) {
    out.Line(absl::StrCat("Left out ", CountOf(result.excluded_sessions(), "session"),
                          " in excluded or forgotten folders."));
  }
  if (result.paused()) out.Line("Capture is paused. To go on: yield resume", Style::kWarning);
  for (const api::CaptureProblem& problem : result.problems()) {
    out.Write("problem: ", Style::kBad).Line(problem.message());
    out.Line("fix: " + problem.recovery_hint());
  }
}

void RenderLogin(const api::CaptureLoginResult& result, Terminal& out) {
  out.Line(absl::StrCat("Capture is on, into the connection \"", result.connection(), "\"."),
           Style::kGood);
  if (result.new_only()) out.Line("Only what is written from now on is captured.");
  if (!result.new_only() || !result.imported().problems().empty()) {
    RenderSync(result.imported(), out);
  }
  for (const std::string& note : result.notes()) out.Line(note);
}

absl::StatusOr<api::CaptureLogoutResult> Logout(Context& context, const api::Empty&) {
  const absl::StatusOr<std::optional<CaptureLogin>> before = ReadCaptureLogin(MachineHome());
  api::CaptureLogoutResult result;
  result.set_was_logged_in(!before.ok() || before->has_value());
  if (!result.was_logged_in()) return result;
  if (before.ok()) context.UseConnection((*before)->connection);
  ABSL_RETURN_IF_ERROR(RemoveCaptureLogin(MachineHome()));
  AskRelay("capture", "reload").IgnoreError();
  Notes notes;
  for (const LoginStep& step : Registered<LoginStep>::All()) {
    if (step.logout != nullptr) NoteRefusal(step.logout(context, notes), notes);
  }
  // Logging out works without the store, where this computer then goes offline by itself.
  if (const absl::StatusOr<Client*> client = context.client(); client.ok()) {
    ClientUplink(**client).CheckIn(**context.config(), /*following=*/false).IgnoreError();
  }
  result.mutable_notes()->Assign(notes.begin(), notes.end());
  return result;
}

void RenderLogout(const api::CaptureLogoutResult& result, Terminal& out) {
  out.Line(result.was_logged_in()
               ? "Capture is off. What was captured stays; erase it with: yield forget"
               : "Capture was already off.");
  for (const std::string& note : result.notes()) out.Line(note);
}

absl::StatusOr<api::CaptureSyncResult> Sync(Context& context,
                                            const api::CaptureSyncRequest& request) {
  ABSL_RETURN_IF_ERROR(RequireCaptureLogin().status());
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  if (request.rebuild()) {
    ABSL_RETURN_IF_ERROR(context.Call<api::Empty>("capture.rebuild", api::Empty()).status());
  }
  ProgressBar bar;
  ABSL_ASSIGN_OR_RETURN(api::CaptureSyncResult result, SyncCapture(*client, request, Showing(bar)));
  for (const CaptureFollowUp& follow_up : Registered<CaptureFollowUp>::All()) {
    if (follow_up.after_sync != nullptr) ABSL_RETURN_IF_ERROR(follow_up.after_sync(context));
  }
  context.exit_code = result.problems().empty() ? 0 : 1;
  return result;
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yield login", "Turn capture on, and take in earlier sessions", &Login,
                        &RenderLogin),
    CliCommand::Running("yield logout", "Turn capture off", &Logout, &RenderLogout),
    CliCommand::Running("yield sync", "Capture what is new, once", &Sync, &RenderSync),
});

}  // namespace
}  // namespace yoke
