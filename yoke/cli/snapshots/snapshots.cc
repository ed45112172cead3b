// The commands that read snapshots, and their part in `yield sync`, `forget` and `status`.

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/git.h"
#include "base/refusal.h"
#include "base/repository.h"
#include "relay/capture/login.h"
#include "yoke/api/flag.pb.h"
#include "yoke/cli/capture/connection.h"
#include "yoke/cli/capture/extensions.h"
#include "yoke/cli/command.h"
#include "yoke/cli/extensions.h"
#include "yoke/cli/snapshots/render.h"
#include "yoke/client/snapshots/checkout.h"
#include "yoke/client/snapshots/identity.h"
#include "yoke/client/snapshots/queue.h"
#include "yoke/client/snapshots/restore.h"
#include "yoke/config/home.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

constexpr size_t kMaxBlamedFileBytes = 3'000'000;
constexpr int kFilesLimit = 200;

// Snapshots are where capture sends, and that of a turn which has just ended may be on its way.
absl::Status Prepare(Context& context) {
  AwaitSnapshots();
  return UseCaptureConnection(context);
}

// A symlink is a file of its own, so only the folders above it are resolved.
std::string Locate(const std::string& path) {
  const std::string_view name = Basename(path);
  if (name.empty() || name == "." || name == "..") return CanonicalPath(path);
  return JoinPath(CanonicalPath(std::string(Dirname(path))), name);
}

absl::StatusOr<api::FileHistory> GetHistory(Context& context,
                                            const api::FileHistoryCommand& command, bool explain) {
  if (command.limit() < 0)
    return UsageError("A limit cannot be negative.", "Pass --limit 50, say.");
  api::FileHistoryRequest request;
  request.set_explain(explain);
  request.set_limit(command.limit() == 0 && !explain ? kFilesLimit : command.limit());
  std::string path = Locate(command.path());
  const size_t colon = path.rfind(':');
  if (int line = 0; explain && colon != std::string::npos && !Exists(path) &&
                    absl::SimpleAtoi(path.substr(colon + 1), &line)) {
    if (line < 1) return UsageError("Lines are counted from 1.", "Name the first line as PATH:1.");
    path.resize(colon);
    request.set_line(line);
    ABSL_ASSIGN_OR_RETURN(*request.mutable_content(), ReadFile(path, kMaxBlamedFileBytes));
  }
  const std::string folder(Dirname(path));
  std::optional<Checkout> checkout =
      FindCheckout(IsDirectory(path) && CanonicalPath(path) == path ? path : folder);
  // Outside a repository, transcripts still tell what was written.
  request.set_root(checkout ? checkout->root : folder);
  if (path != request.root()) request.set_path(path.substr(JoinPath(request.root(), "").size()));
  if (checkout) {
    const RepositoryIdentity identity = RememberedIdentity(*checkout);
    for (const std::string& name : {identity.remote, identity.root_commit}) {
      if (!name.empty()) request.add_projects(name);
    }
  }
  ABSL_RETURN_IF_ERROR(Prepare(context));
  return context.Call<api::FileHistory>("snapshots.file_history", request);
}

absl::StatusOr<api::FileHistory> Why(Context& context, const api::FileHistoryCommand& command) {
  return GetHistory(context, command, /*explain=*/true);
}

absl::StatusOr<api::FileHistory> Files(Context& context, const api::FileHistoryCommand& command) {
  return GetHistory(context, command, /*explain=*/false);
}

absl::StatusOr<api::TurnDiff> Diff(Context& context, const api::GetSnapshotRequest& request) {
  ABSL_RETURN_IF_ERROR(Prepare(context));
  return context.Call<api::TurnDiff>("snapshots.diff", request);
}

absl::StatusOr<api::RestoredSnapshot> Restore(Context& context,
                                              const api::RestoreSnapshotRequest& request) {
  ABSL_RETURN_IF_ERROR(Prepare(context));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  return RestoreSnapshot(*client, request);
}

absl::StatusOr<api::CollectedSnapshots> Collect(Context& context,
                                                const api::CollectSnapshotsRequest& request) {
  ABSL_RETURN_IF_ERROR(Prepare(context));
  return context.Call<api::CollectedSnapshots>("snapshots.collect", request);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yield why", "Show the turns that changed PATH, or wrote PATH:LINE", &Why,
                        &RenderWhy),
    CliCommand::Running("yield files", "List the turns that changed a file, with their snapshots",
                        &Files, &RenderFileTurns),
    CliCommand::Running("yield diff", "Show what changed during a turn", &Diff, &RenderTurnDiff),
    CliCommand::Running("yield restore", "Write a turn's files into a new directory", &Restore,
                        &RenderRestored),
    CliCommand::Running("yield gc", "Remove old snapshots now", &Collect, &RenderCollected),
});

absl::Status SendWaiting(Context& context) {
  AwaitSnapshots();
  ABSL_ASSIGN_OR_RETURN(const auto login, ReadCaptureLogin(MachineHome()));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  ABSL_ASSIGN_OR_RETURN(const Config* const config, context.config());
  return DrainSnapshotQueue(*client, login ? login->connection : config->active);
}

// Emptying the queue is what erases this computer's own copies.
absl::Status FinishForgetting(Context& context) {
  absl::Status sent = SendWaiting(context);
  ABSL_RETURN_IF_ERROR(
      context.Call<api::Empty>("snapshots.apply_forgetting", api::Empty()).status());
  return sent;
}

// Failures are among the daemon's own problems.
absl::Status ReportStatus(Context&, api::StatusReport& report) {
  if (const size_t waiting = CountQueuedSnapshots(); waiting > 0) {
    AddStatusLine(report, "snapshots",
                  absl::StrCat(waiting, " on this computer, waiting for the store"));
  }
  api::SnapshotHealth health;
  if (!health.ParseFromString(
          AskRelay(kSnapshotService, "health", "", absl::Seconds(2)).value_or(""))) {
    health.Clear();
  }
  for (const api::Snapshot& snapshot : health.latest()) {
    if (snapshot.left_out_count() == 0) continue;
    AddStatusLine(report, "left out",
                  absl::StrCat(snapshot.root(), ": ", DescribeLeftOut(snapshot)));
  }
  return absl::OkStatus();
}

const Registered<CaptureFollowUp> kFollowUp({&SendWaiting, &FinishForgetting});
const Registered<YieldStatusSection> kStatus({50, &ReportStatus});

}  // namespace
}  // namespace yoke
