#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "relay/capture/compression.h"
#include "relay/capture/privacy.h"
#include "relay/conversation/placement.h"
#include "relay/conversation/reading.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/client/handoffs/result.h"
#include "yoke/client/snapshots/checkout.h"
#include "yoke/config/home.h"
#include "yoke/daemon/launcher/transit.h"

namespace yoke {
namespace {

constexpr absl::Duration kParcelLifetime = absl::Hours(24);

// The store names the folder, and only one that a run here has worked in is sent.
absl::Status CheckWasWorkedIn(const Runs& runs, const std::string& directory) {
  const std::string real = CanonicalPath(directory);
  const std::string_view parent = Dirname(real);
  if (parent == CanonicalPath(runs.WorktreesDirectory()) || parent == RemoteRunsDirectory()) {
    return absl::OkStatus();
  }
  return Refusal("job_invalid", absl::StrCat(directory, " is not a worker's folder."),
                 "Bring Yoke to the same version on the server and on that machine.");
}

// A worktree lies outside its checkout and holds the same folders, so the checkout's exclusions
// count. Nothing is cut out: the conversation may quote any file.
absl::Status CheckMayLeave(const launcher::Pack& pack) {
  ABSL_ASSIGN_OR_RETURN(const Privacy privacy, ReadPrivacy(MachineHome()));
  const absl::Time since = FromTimestamp(pack.since());
  if (std::ranges::any_of(privacy.pauses,
                          [&](const TimeSpan& pause) { return pause.until > since; })) {
    return Refusal("capture_withheld", "Capture was paused while it worked.", "Let it wait there.");
  }
  for (const std::string& folder : {pack.checkout(), pack.directory()}) {
    const auto inside = [&](const std::string& excluded) {
      return IsWithin(CanonicalPath(excluded), CanonicalPath(folder));
    };
    if (privacy.IsExcluded(folder) || std::ranges::any_of(privacy.excluded, inside)) {
      return Refusal("capture_withheld", "Its folder, or a part of it, is excluded from capture.",
                     "Let it wait there.");
    }
  }
  return absl::OkStatus();
}

// Empty if the agent keeps none that can be moved.
std::string ConversationLines(const Transit& transit, const launcher::Pack& pack) {
  const absl::StatusOr<LocalAgent> agent = FindLocalAgent(transit, pack.surface());
  if (!agent.ok() || !ConversationHarness(pack.surface()).ok()) return "";
  return ReadLocalConversation(agent->manifest->id, pack.session_id(), agent->home)
      .value_or(Conversation())
      .lines;
}

}  // namespace

absl::Status PackWork(const Transit& transit, const launcher::Job& job, launcher::Parcel& parcel) {
  const launcher::Pack& pack = job.pack();
  ABSL_RETURN_IF_ERROR(CheckWasWorkedIn(transit.launcher.runs(), pack.directory()));
  ABSL_RETURN_IF_ERROR(CheckMayLeave(pack));
  api::TakeSnapshotRequest take;
  take.set_connection(transit.connection);
  take.set_directory(pack.directory());
  *take.mutable_pinned_until() = ToTimestamp(absl::Now() + kParcelLifetime);
  // A restricted run needs no clone where it goes, and so brings all of its history.
  take.set_commits(pack.checkout() == pack.directory() ? api::TakeSnapshotRequest::ALL
                                                       : api::TakeSnapshotRequest::UNPUSHED);
  ABSL_ASSIGN_OR_RETURN(const api::Snapshot snapshot, TakeSnapshot(transit.client, take));
  parcel.set_snapshot_id(snapshot.id());
  parcel.set_left_out_files(snapshot.left_out_count());

  const std::string lines = ConversationLines(transit, pack);
  api::ConversationPart part;
  part.set_launch_id(job.launch_id());
  for (size_t at = 0; at < lines.size(); at += kConversationPartBytes) {
    part.set_part(parcel.conversation_parts());
    part.set_data(Compress(std::string_view(lines).substr(at, kConversationPartBytes)));
    ABSL_RETURN_IF_ERROR(
        transit.client.Call<api::Empty>("launches.conversation.put", part).status());
    parcel.set_conversation_parts(part.part() + 1);
  }
  return absl::OkStatus();
}

absl::Status ConcludeRemoteRun(const Transit& transit, const launcher::Conclude& conclude) {
  ABSL_RETURN_IF_ERROR(CheckWasWorkedIn(transit.launcher.runs(), conclude.directory()));
  api::ReportHandoffRequest report;
  report.set_id(conclude.handoff_id());
  report.set_state(conclude.succeeded() ? "done" : "waiting");
  report.set_message(conclude.message());
  if (const Manifest* agent = FindManifest(conclude.surface())) {
    std::vector<std::string> words = {std::string(agent->executable)};
    if (!conclude.session_id().empty()) {
      words.insert(words.end(), agent->resume_arguments.begin(), agent->resume_arguments.end());
      words.push_back(conclude.session_id());
    }
    report.set_resume_command(CommandInFolder(conclude.directory(), words));
  }
  absl::Status published =
      PublishHandoffResult(transit.client, transit.connection, conclude.directory(), report)
          .status();
  if (published.ok() || absl::IsUnavailable(published)) return published;
  report.set_state("waiting");
  absl::StrAppend(report.mutable_message(), "\nIts files were not sent back. ",
                  published.message());
  return transit.client.Call<api::Handoff>("handoffs.report", report).status();
}

}  // namespace yoke
