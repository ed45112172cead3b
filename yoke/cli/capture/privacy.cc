// yield pause, resume, exclude, include and forget.

#include "relay/capture/privacy.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/capture/capturer.h"
#include "relay/capture/login.h"
#include "relay/capture/pause.h"
#include "yoke/api/flag.pb.h"
#include "yoke/cli/capture/connection.h"
#include "yoke/cli/capture/extensions.h"
#include "yoke/cli/capture/local_traces.h"
#include "yoke/cli/capture/wording.h"
#include "yoke/cli/command.h"
#include "yoke/client/capture/uplink.h"
#include "yoke/hook/uplink.h"

namespace yoke {
namespace {

std::vector<AgentHome> Homes() {
  const std::optional<CaptureLogin> login = ReadCaptureLogin(MachineHome()).value_or(std::nullopt);
  return AgentHomes(login ? login->agent_homes : AgentHomePaths(CurrentEnvironment()));
}

absl::StatusOr<api::CapturePrivacy> Described(const absl::StatusOr<Privacy>& privacy) {
  ABSL_RETURN_IF_ERROR(privacy.status());
  return DescribePrivacy(*privacy);
}

absl::StatusOr<api::CapturePrivacy> Pause(Context&, const api::PauseCaptureRequest& request) {
  const absl::Duration length =
      request.has_length() ? FromDurationMessage(request.length()) : absl::InfiniteDuration();
  if (length <= absl::ZeroDuration()) {
    return UsageError("A pause needs a length above zero.", "For example: yield pause --for 2h");
  }
  return Described(PauseCapture(MachineHome(), Homes(), length));
}

absl::StatusOr<api::CapturePrivacy> Resume(Context&, const api::Empty&) {
  return Described(ResumeCapture(MachineHome(), Homes()));
}

// Absolute, with its symlinks left in, so that the rule follows a link that is pointed elsewhere.
// A quoted "~" is the user's home.
absl::StatusOr<std::string> FolderOf(const api::CaptureFolderRequest& request) {
  std::string given = request.dir();
  if (given == "~" || given.starts_with("~/")) given = HomeDirectory() + given.substr(1);
  if (!given.starts_with('/')) given = JoinPath(CurrentDirectory(), given);
  std::string folder = std::filesystem::path(given).lexically_normal();
  if (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  if (CanonicalPath(folder) != CanonicalPath(given)) folder = CanonicalPath(given);
  if (Exists(folder) && !IsDirectory(folder)) {
    return Refusal("not_a_folder", absl::StrCat(folder, " is a file."),
                   "Name the folder that the sessions work in.");
  }
  // Agents record their folder as Unicode, so that is what has to match.
  return ValidUtf8(folder);
}

absl::StatusOr<api::CapturePrivacy> Exclude(Context& context,
                                            const api::CaptureFolderRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const std::string folder, FolderOf(request));
  if (!Exists(folder)) {
    context.err().Line(absl::StrCat(folder, " does not exist yet. It is excluded all the same."),
                       Style::kWarning);
  }
  return Described(EditPrivacy(MachineHome(), [&](Privacy& privacy) {
    if (std::ranges::count(privacy.excluded, folder) == 0) privacy.excluded.push_back(folder);
    return absl::OkStatus();
  }));
}

absl::StatusOr<api::CapturePrivacy> Include(Context&, const api::CaptureFolderRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const std::string folder, FolderOf(request));
  return Described(EditPrivacy(MachineHome(), [&](Privacy& privacy) {
    std::erase_if(privacy.excluded, [&](const std::string& root) {
      return CanonicalPath(root) == CanonicalPath(folder);
    });
    for (const std::string& root : privacy.excluded) {
      if (!Privacy{.excluded = {root}}.IsExcluded(folder)) continue;
      return Refusal("folder_still_excluded",
                     absl::StrCat(folder, " is inside ", root, ", which is excluded."),
                     "Run: yield include " + ShellQuote(root));
    }
    return absl::OkStatus();
  }));
}

void RenderPrivacy(const api::CapturePrivacy& privacy, Terminal& out) {
  out.Line(absl::StrCat("Capture is ", privacy.paused() ? DescribePause(privacy) : "not paused."));
  out.Line(privacy.excluded().empty() ? "No folder is excluded." : "Excluded folders:");
  for (const std::string& folder : privacy.excluded()) out.Line("  " + OneLine(folder));
}

std::string Extent(const api::ForgetResult& result) {
  std::string text = CountOf(result.sessions_size(), "session");
  if (!result.shortened_sessions().empty()) {
    absl::StrAppend(&text, " and part of ", result.shortened_sessions_size(), " more");
  }
  return absl::StrCat(text, " (", CountOf(result.turns(), "turn"), ")");
}

absl::StatusOr<api::ForgetResult> Forget(Context& context, const api::ForgetRequest& request) {
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  // What waits in the outbox may be all there is of the session.
  ABSL_ASSIGN_OR_RETURN(const Config* const config, context.config());
  ABSL_ASSIGN_OR_RETURN(const std::optional<CaptureLogin> login, ReadCaptureLogin(MachineHome()));
  ABSL_RETURN_IF_ERROR(SendHookReports(*client, login ? login->connection : config->active));
  if (!request.yes() || request.dry_run()) {
    api::ForgetRequest trial = request;
    trial.set_dry_run(true);
    ABSL_ASSIGN_OR_RETURN(auto plan, context.Call<api::ForgetResult>("capture.forget", trial));
    if (request.dry_run()) return plan;
    if (!Confirm(absl::StrCat("Erase ", Extent(plan), " for good?")).value_or(false)) {
      return Refusal("confirmation_required",
                     absl::StrCat("This would erase ", Extent(plan), " for good."),
                     "Run it again with --yes.");
    }
  }
  ABSL_ASSIGN_OR_RETURN(auto result, context.Call<api::ForgetResult>("capture.forget", request));
  std::set<std::string> conversations;
  for (const std::string& id : result.sessions()) conversations.insert(id.substr(0, id.find('~')));
  ABSL_RETURN_IF_ERROR(EraseLocalTraces(conversations));
  ClientUplink uplink(*client);
  ABSL_RETURN_IF_ERROR(Capturer(MachineHome(), {}, uplink).RebuildStale());
  for (const CaptureFollowUp& follow_up : Registered<CaptureFollowUp>::All()) {
    if (follow_up.after_forget != nullptr) ABSL_RETURN_IF_ERROR(follow_up.after_forget(context));
  }
  return result;
}

void RenderForgotten(const api::ForgetResult& result, Terminal& out) {
  out.Line(absl::StrCat(result.erased() ? "Erased " : "This would erase ", Extent(result), "."));
  if (result.erased()) {
    out.Line("None of it will be captured again. The agents' own files are not touched.");
  }
  if (result.forks().empty()) return;
  out.Line("These forks may hold a copy of it:", Style::kWarning);
  for (const std::string& id : result.forks()) out.Line("  yield forget " + ShellQuote(id));
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yield pause", "Keep what is written from now on out of capture", &Pause,
                        &RenderPrivacy),
    CliCommand::Running("yield resume", "End the pause", &Resume, &RenderPrivacy),
    CliCommand::Running("yield exclude", "Never capture sessions in a folder", &Exclude,
                        &RenderPrivacy),
    CliCommand::Running("yield include", "Capture an excluded folder's sessions, earlier ones too",
                        &Include, &RenderPrivacy),
    CliCommand::Running("yield forget", "Erase a session, a folder or a period for good", &Forget,
                        &RenderForgotten),
});

}  // namespace
}  // namespace yoke
