// yoke worktrees list and prune: the worktrees that launches made on this computer.

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "relay/launcher/runs.h"
#include "relay/launcher/worktree.h"
#include "relay/launcher/worktree_list.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/cli/command.h"

namespace yoke {
namespace {

std::string_view StateName(WorktreeSurvey::State state) {
  switch (state) {
    case WorktreeSurvey::State::kUncommitted:
      return "uncommitted";
    case WorktreeSurvey::State::kUnmerged:
      return "unmerged";
    case WorktreeSurvey::State::kIgnored:
      return "ignored_files";
    case WorktreeSurvey::State::kMerged:
      break;
  }
  return "merged";
}

absl::StatusOr<api::WorktreeEntry> Examine(const Runs& runs, const std::string& directory) {
  api::WorktreeEntry entry;
  entry.set_directory(directory);
  if (const absl::StatusOr<WorktreeSurvey> survey = SurveyWorktree(directory); survey.ok()) {
    entry.set_branch(survey->branch);
    entry.set_checkout(survey->checkout);
    entry.set_state(StateName(survey->state));
    entry.set_detail(survey->detail);
  } else {
    entry.set_state("unreadable");
    entry.set_detail(survey.status().message());
  }
  ABSL_ASSIGN_OR_RETURN(const bool busy, HasWorker(runs, directory));
  if (busy) {
    entry.set_state("running");
    entry.set_detail("a worker is using it");
  }
  return entry;
}

absl::StatusOr<api::WorktreeList> List(Context&, const api::Empty&) {
  const Runs runs(MachineHome());
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> directories, WorktreeDirectories(runs));
  api::WorktreeList list;
  for (const std::string& directory : directories) {
    ABSL_ASSIGN_OR_RETURN(*list.add_worktrees(), Examine(runs, directory));
  }
  return list;
}

absl::StatusOr<api::WorktreeList> Prune(Context& context,
                                        const api::PruneWorktreesRequest& request) {
  const Runs runs(MachineHome());
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> directories, WorktreeDirectories(runs));
  api::WorktreeList list;
  for (const std::string& directory : directories) {
    ABSL_ASSIGN_OR_RETURN(const Fd no_worker_starts, runs.LockAdmission());
    api::WorktreeEntry& entry = *list.add_worktrees();
    ABSL_ASSIGN_OR_RETURN(entry, Examine(runs, directory));
    if (entry.state() != "merged" &&
        !(entry.state() == "ignored_files" && request.include_ignored())) {
      continue;
    }
    if (request.dry_run()) {
      entry.set_detail(absl::StrCat(entry.detail(), "; would be removed"));
    } else if (const absl::Status removed = RemoveWorktree(directory); removed.ok()) {
      entry.set_removed(true);
    } else {
      entry.set_detail(removed.message());
      context.exit_code = 1;
    }
  }
  return list;
}

void Render(const api::WorktreeList& list, Terminal& out) {
  std::vector<Row> rows;
  for (const api::WorktreeEntry& entry : list.worktrees()) {
    rows.push_back({entry.removed() ? Cell("removed", Style::kGood) : Cell(entry.state()),
                    entry.branch(), entry.directory(), entry.detail()});
  }
  if (rows.empty()) {
    out.Line("No launch has a worktree on this computer.");
  } else {
    out.Table({"STATE", "BRANCH", "FOLDER", "DETAIL"}, rows);
  }
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke worktrees list", "List this computer's workers' worktrees", &List,
                        &Render),
    CliCommand::Running("yoke worktrees prune", "Remove the worktrees whose work is all merged",
                        &Prune, &Render),
});

}  // namespace
}  // namespace yoke
