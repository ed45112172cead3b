#include "yoke/cli/launches/render.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/launcher/ids.h"
#include "yoke/engine/launches/lifecycle.h"

namespace yoke {
namespace {

Cell State(std::string_view state) {
  if (state == launch_state::kSucceeded) return {state, Style::kGood};
  if (state == launch_state::kFailed || state == launch_state::kExpired)
    return {state, Style::kBad};
  if (state == launch_state::kOutcomeUnknown || state == launch_state::kWaiting) {
    return {state, Style::kWarning};
  }
  return state;
}

std::string Joined(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return absl::StrJoin(parts, separator);
}

std::string Labelled(std::string_view label, std::string_view value) {
  return value.empty() ? "" : absl::StrCat(label, value);
}

std::string Sourced(std::string_view value, std::string_view source) {
  return value.empty() ? "vendor default" : absl::StrCat(value, " (", source, ")");
}

template <typename Message>
std::string Window(const Message& message) {
  return message.has_context_window() ? absl::StrCat(message.context_window()) : "";
}

std::string Asked(const fleet::RouteRequest& request) {
  const std::string flags =
      Joined({Labelled("--surface ", request.surface()), Labelled("--model ", request.model()),
              Labelled("--reasoning-effort ", request.reasoning_effort()),
              Labelled("--context-window ", request.context_window()),
              Labelled("--work-kind ", request.work_kind()), request.steering() ? "--steering" : "",
              Labelled("--machine ", request.machine()),
              request.allow_fallback() ? "--allow-fallback" : ""},
             " ");
  return flags.empty() ? "nothing in particular" : flags;
}

std::string Changed(const launcher::Changes& changes) {
  if (changes.file_count() == 0 && changes.commits() == 0) return "nothing";
  constexpr int kShown = 8;
  std::vector<std::string> files;
  for (const std::string& file : changes.files()) {
    if (files.size() < kShown) files.push_back(file);
  }
  if (changes.file_count() > kShown)
    files.push_back(absl::StrCat(changes.file_count() - kShown, " more"));
  return absl::StrCat(absl::StrJoin(files, ", "), " (commits: ", changes.commits(),
                      ", uncommitted files: ", changes.uncommitted_files(), ")");
}

std::string Ago(const google::protobuf::Timestamp& time) {
  return FormatRelative(FromTimestamp(time), absl::Now());
}

}  // namespace

std::string DescribeRun(const api::LaunchRun& run) {
  const fleet::Selection& selection = run.selection();
  return Joined({selection.surface(), selection.model(), selection.reasoning_effort(), "on",
                 run.machine_name()},
                " ");
}

void RenderLaunch(const api::Launch& launch, Terminal& out) {
  std::vector<Row> rows;
  const auto add = [&](const char* name, Cell value) {
    if (!value.text.empty()) rows.push_back({{name, Style::kDim}, std::move(value)});
  };
  const fleet::Selection& selection = launch.selection();
  const launcher::Served& served = launch.served();
  add("launch", {launch.id(), Style::kBold});
  add("state", State(launch.state()));
  add("task", Joined({launch.item(), launch.title()}, ": "));
  add("created", Ago(launch.created_at()));
  add("asked for", Asked(launch.request()));
  add("runs on", absl::StrCat(selection.surface(), " on ", launch.machine_name()));
  add("paid by", launch.billing() == "api_key" ? "API key" : launch.billing());
  add("model", Sourced(selection.model(), selection.model_source()));
  add("effort", Sourced(selection.reasoning_effort(), selection.reasoning_effort_source()));
  if (selection.has_context_window()) {
    add("context", Sourced(Window(selection), selection.context_window_source()));
  }
  add("served", Joined({served.model(), Labelled("effort ", served.reasoning_effort()),
                        Labelled("context ", Window(served))},
                       ", "));
  add("session", launch.session_id());
  if (launch.handoff_id().empty()) {
    add("branch", launch.branch().empty() ? "none: it works in place" : launch.branch());
  } else {
    add("handoff", absl::StrCat("restricted; yield show ", ShortLaunchId(launch.handoff_id())));
  }
  add("folder", launch.directory());
  if (launch.has_changes()) add("changed", Changed(launch.changes()));
  add("answer", Ellipsize(OneLine(launch.answer()), 200));
  if (launch.has_failure()) {
    const launcher::Failure& failure = launch.failure();
    add("problem", {absl::StrCat(failure.code(), ": ", failure.message()), Style::kBad});
    add("reason", failure.vendor_message());
    add("next", failure.recovery_hint());
  } else if (launch.state() == launch_state::kWaiting) {
    const api::LaunchMove& move = LastRun(launch).move();
    add("resumes", move.has_resumes_at() ? Ago(move.resumes_at()) : "as soon as there is room");
    add("next", absl::StrCat("Wait, or configure a fallback and run: yoke launch retry ",
                             ShortLaunchId(launch.id())));
  } else if (!HasEnded(launch.state())) {
    add("next", LastRun(launch).has_stop_reason()
                    ? "It has been asked to stop."
                    : absl::StrCat("yoke launch logs ", ShortLaunchId(launch.id()), " --follow"));
  }
  out.Table({}, rows);
  if (launch.runs_size() < 2) return;
  rows.clear();
  for (const api::LaunchRun& run : launch.runs()) {
    rows.push_back({run.kind(), State(run.state()), run.progress().failure().code(),
                    DescribeRun(run), Ago(run.created_at())});
  }
  out.Line().Table({"RUN", "STATE", "PROBLEM", "WHERE", "QUEUED"}, rows);
  int moves = 0;
  for (const api::LaunchRun& run : launch.runs()) {
    if (!run.has_move()) continue;
    if (moves == 0) out.Line();
    out.Line(absl::StrCat("Failover ", ++moves, ": ", run.move().reason()));
  }
}

void RenderLaunches(const api::LaunchList& list, Terminal& out) {
  if (list.launches().empty()) {
    out.Line("No launches. Start one with: yoke launch create \"TASK\"");
    return;
  }
  std::vector<Row> rows;
  for (const api::Launch& launch : list.launches()) {
    const std::string& asked = launch.selection().model();
    rows.push_back({ShortLaunchId(launch.id()), State(launch.state()), launch.machine_name(),
                    launch.selection().surface(), asked.empty() ? launch.served().model() : asked,
                    Ago(launch.created_at()),
                    Ellipsize(Joined({launch.item(), launch.title()}, ": "), 50)});
  }
  out.Table({"LAUNCH", "STATE", "MACHINE", "SURFACE", "MODEL", "CREATED", "TASK"}, rows);
  if (list.more()) out.Line("There are older ones; raise --limit.", Style::kDim);
}

}  // namespace yoke
