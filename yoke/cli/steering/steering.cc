#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/refusal.h"
#include "yoke/api/steering/steering.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/items/merges.h"
#include "yoke/cli/items/views.h"
#include "yoke/cli/messages/mail_view.h"
#include "yoke/cli/sessions/display.h"

namespace yoke {
namespace {

absl::StatusOr<api::NextAction> Do(Context& context, const api::ProjectRequest& request) {
  if (!request.project().empty()) {
    ABSL_RETURN_IF_ERROR(RecordProjectMerges(context, request.project(), /*needed_only=*/false));
  }
  return context.Call<api::NextAction>("steering.next_action", request);
}

void RenderNextAction(const api::NextAction& next, Terminal& out) {
  out.Write(next.action() + ": ", Style::kBold).Line(next.reason());
  if (!next.command().empty()) out.Line("  " + next.command(), Style::kGood);
  if (next.has_item()) RenderItem(next.item(), out.Line());
  for (const api::Mail& mail : next.mail()) RenderMail(mail, out.Line());
}

void RenderSection(std::string_view name, const std::vector<Row>& rows, Terminal& out) {
  if (!rows.empty()) out.Line().Line(name, Style::kBold).Table({}, rows, "  ");
}

void RenderHolders(std::string_view name,
                   const google::protobuf::RepeatedPtrField<api::Claim>& claims, Terminal& out) {
  std::vector<Row> rows;
  for (const api::Claim& claim : claims) {
    rows.push_back(
        {claim.target(), HolderCell(claim), "claimed " + TimeAgo(claim.acquired_at()),
         claim.has_holder_active_at() ? "heard " + TimeAgo(claim.holder_active_at()) : ""});
  }
  RenderSection(name, rows, out);
}

// As the command that lists machines shows them.
void RenderQuota(const api::MachineList& fleet, Terminal& out) {
  for (const Commands& commands : Registered<Commands>::All()) {
    for (const CliCommand& command : commands) {
      if (command.response == &api::MachineList::default_instance())
        return command.render(fleet, out);
    }
  }
}

void RenderModels(const api::MachineList& fleet, bool full, Terminal& out) {
  constexpr int kUsualModels = 6;
  std::vector<Row> rows;
  for (const fleet::Machine& machine : fleet.machines()) {
    for (const fleet::SurfaceReading& surface : machine.heartbeat().surfaces()) {
      if (surface.version().empty()) continue;
      std::vector<std::string> names;
      for (const fleet::ModelEntry& entry : surface.listing().models())
        names.push_back(entry.model());
      if (!full && names.size() > kUsualModels) {
        names[kUsualModels] = absl::StrCat("and ", names.size() - kUsualModels, " more (--full)");
        names.resize(kUsualModels + 1);
      }
      rows.push_back({machine.heartbeat().name(), surface.surface(), surface.listing().status(),
                      absl::StrJoin(names, ", ")});
    }
  }
  RenderSection("Models", rows, out);
}

void RenderReport(const api::SteeringReport& report, Terminal& out) {
  const api::Frontier& frontier = report.frontier();
  out.Write(frontier.project(), Style::kBold)
      .Line(report.has_seat() ? " is steered by " + HolderCell(report.seat()).text
                              : " has nobody in its steering seat");
  out.Line(absl::StrCat(frontier.runnable().total(), " runnable, ", frontier.claimed().total(),
                        " claimed, ", frontier.reviewing().total(), " in review, ",
                        frontier.waiting().total(), " waiting, ", frontier.blocked().total(),
                        " blocked, ", frontier.frozen().total(), " frozen, ", frontier.done(),
                        " done"));
  if (!report.alarms().empty()) out.Line().Line("Needs attention", Style::kBold);
  for (const api::Alarm& alarm : report.alarms()) {
    out.Line("  " + alarm.text(), Style::kWarning).Line("    " + alarm.command(), Style::kDim);
  }
  if (!report.available_work().empty()) {
    RenderItemRows(report.available_work(), out.Line().Line("Available work", Style::kBold));
  }
  RenderHolders("Idle holders", report.idle_holders(), out);
  RenderHolders("Waiting holders", report.waiting_holders(), out);
  RenderHolders("In flight", report.in_flight(), out);
  std::vector<Row> rows;
  for (const api::Mail& mail : report.undelivered_messages()) {
    rows.push_back(
        {mail.id().substr(0, 8), mail.address(), TimeAgo(mail.sent_at()), mail.delivery()});
  }
  RenderSection("Undelivered messages", rows, out);
  rows.clear();
  for (const api::OpenLaunch& launch : report.launches()) {
    rows.push_back({launch.id().substr(0, 8), launch.item(), launch.state(), launch.machine_name(),
                    launch.model(), TimeAgo(launch.since())});
  }
  RenderSection("Launches", rows, out);
  RenderQuota(report.fleet(), out.Line());
}

absl::StatusOr<api::SteeringReport> GetReport(Context& context,
                                              const api::SteeringReportRequest& request) {
  ABSL_RETURN_IF_ERROR(RecordProjectMerges(context, request.project(), /*needed_only=*/false));
  auto report = context.Call<api::SteeringReport>("steering.report.get", request);
  if (report.ok() && !context.json()) {
    RenderReport(*report, context.out());
    RenderModels(report->fleet(), request.full(), context.out());
  }
  return report;
}

absl::StatusOr<api::Board> RebuildBoard(Context& context, const api::RebuildBoardRequest& request) {
  ABSL_RETURN_IF_ERROR(RecordProjectMerges(context, request.project(), /*needed_only=*/false));
  api::FrontierRequest which;
  which.set_project(request.project());
  which.set_limit(200);
  which.set_with_finished(true);
  ABSL_ASSIGN_OR_RETURN(const api::Frontier frontier,
                        context.Call<api::Frontier>("frontier.list", which));
  api::Board board;
  board.set_markdown(BoardMarkdown(frontier));
  if (request.print_only()) return board;

  ABSL_ASSIGN_OR_RETURN(const std::string checkout,
                        ProjectCheckout(context, frontier.project_id()));
  if (checkout.empty()) {
    return Refusal("checkout_missing", "This computer has no checkout of that project.",
                   "Add --print-only, or run yoke onboard in a clone.");
  }
  const std::string folder = JoinPath(checkout, ".yoke");
  board.set_path(JoinPath(folder, "BOARD.md"));
  // A repository could commit a link to any file of ours.
  std::error_code absent;
  if (std::filesystem::is_symlink(folder, absent) ||
      std::filesystem::is_symlink(board.path(), absent)) {
    return Refusal("board_is_a_link", absl::StrCat(board.path(), " leads through a symbolic link."),
                   "Remove the link, or add --print-only.");
  }
  if (ReadFile(board.path()).value_or("") == board.markdown()) return board;
  ABSL_RETURN_IF_ERROR(MakeDirectories(folder, 0755));
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(board.path(), board.markdown(), 0644));
  return board;
}

void RenderBoard(const api::Board& board, Terminal& out) {
  board.path().empty() ? out.Raw(board.markdown()) : out.Line("Wrote " + board.path());
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke do", "Name this session's next action", &Do, &RenderNextAction),
    CliCommand::Running(
        "yoke steering report get", "Show work, holders, messages and machines", &GetReport,
        +[](const api::SteeringReport&, Terminal&) {}),
    CliCommand::Running("yoke board rebuild", "Write .yoke/BOARD.md", &RebuildBoard, &RenderBoard),
});

}  // namespace
}  // namespace yoke
