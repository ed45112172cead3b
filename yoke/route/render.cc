#include "yoke/route/render.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "routing/meter.h"
#include "routing/selector.h"

namespace yoke {
namespace {

std::string DescribeRequest(const fleet::RouteRequest& request) {
  std::vector<std::string> words;
  const std::pair<std::string_view, std::string_view> flags[] = {
      {"--surface", request.surface()},
      {"--model", request.model()},
      {"--reasoning-effort", request.reasoning_effort()},
      {"--context-window", request.context_window()},
      {"--work-kind", request.work_kind()},
      {"--machine", request.machine()}};
  for (const auto& [flag, value] : flags) {
    if (!value.empty()) words.insert(words.end(), {std::string(flag), std::string(value)});
  }
  if (request.steering()) words.emplace_back("--steering");
  if (request.allow_fallback()) words.emplace_back("--allow-fallback");
  return words.empty() ? "normal work, with no flags" : ShellJoin(words);
}

Cell DescribePool(const fleet::Pool& pool, absl::Time now) {
  if (pool.state().empty()) return "-";
  if (pool.state() == "no_meter") return {"no meter", Style::kDim};
  if (pool.state() == "unreadable") return {"unreadable", Style::kWarning};
  const bool exhausted = pool.state() == "exhausted";
  std::string text = absl::StrCat(
      pool.name(), ": ",
      exhausted ? "exhausted" : routing::FormatPercent(pool.remaining_percent()) + " left");
  if (pool.has_resets_at()) {
    absl::StrAppend(&text, ", resets ", FormatRelative(FromTimestamp(pool.resets_at()), now));
  }
  if (pool.state() != "stale") return {text, exhausted ? Style::kBad : Style::kPlain};
  return {absl::StrCat(text, " (stale, read ",
                       FormatRelative(FromTimestamp(pool.observed_at()), now), ")"),
          Style::kWarning};
}

void RenderChoice(const fleet::Decision& decision, Terminal& out) {
  const fleet::Selection& selection = decision.selection();
  std::string model = selection.model().empty() ? "-" : selection.model();
  if (!selection.expected_model().empty() && selection.expected_model() != selection.model()) {
    model = absl::StrCat(selection.model().empty() ? "default" : model, " (",
                         selection.expected_model(), ")");
  }
  const auto source = [](const std::string& name) { return Cell(name, Style::kDim); };
  const bool by_token = decision.billing() == "api_key";
  out.Table(
      {},
      {{"Machine", {decision.machine_name(), Style::kBold}},
       {"Surface", {selection.surface(), Style::kBold}},
       {"Model", {model, Style::kBold}, source(selection.model_source())},
       {"Effort", selection.reasoning_effort().empty() ? "-" : selection.reasoning_effort(),
        source(selection.reasoning_effort_source())},
       {"Context",
        selection.has_context_window() ? routing::FormatContextWindow(selection.context_window())
                                       : "-",
        source(selection.context_window_source())},
       {"Paid by", {BillingName(decision.billing()), by_token ? Style::kWarning : Style::kPlain}}});
  if (decision.outcome() == "assigned_fallback") {
    out.Line("This is a fallback: the preferred model's pool is confirmed empty.", Style::kWarning);
  }
}

}  // namespace

void RenderDecision(const fleet::Decision& decision, Terminal& out) {
  out.Table({}, {{"Request", DescribeRequest(decision.request())}});
  if (decision.launchable()) RenderChoice(decision, out);
  std::vector<Row> rows;
  for (const fleet::Candidate& candidate : decision.candidates()) {
    const fleet::Pool& pool = candidate.pool();
    const std::string& verdict = candidate.verdict();
    rows.push_back(
        {candidate.machine_name(),
         candidate.surface(),
         absl::StrCat(candidate.model().empty() ? "-" : candidate.model(),
                      candidate.fallback() ? " (fallback)" : ""),
         DescribePool(pool, FromTimestamp(decision.decided_at())),
         pool.has_headroom_percent() ? routing::FormatPercent(pool.headroom_percent()) : "-",
         DescribeLanes(candidate.live_lanes(), candidate.has_max_worker_lanes(),
                       candidate.max_worker_lanes()),
         BillingName(candidate.billing()),
         {verdict, verdict == "chosen" ? Style::kGood : Style::kPlain}});
  }
  if (!rows.empty()) {
    out.Line().Table({"MACHINE", "SURFACE", "MODEL", "REQUESTED MODEL POOL", "HEADROOM", "LANES",
                      "PAID BY", "VERDICT"},
                     rows);
  }
  if (decision.omitted_candidates() > 0) {
    out.Line(absl::StrCat("and ", decision.omitted_candidates(), " more; --explain shows them all"),
             Style::kDim);
  }
  if (!decision.explanation().empty()) out.Line();
  int number = 0;
  for (const std::string& step : decision.explanation()) {
    out.Line(absl::StrCat(++number, ". ", OneLine(step)));
  }
}

void RenderReplayReport(const api::ReplayReport& report, Terminal& out) {
  std::vector<Row> totals;
  std::vector<Row> details;
  for (const api::ReplayResult& result : report.results()) {
    std::string unused;
    for (const api::UnusedQuota& quota : result.unused()) {
      absl::StrAppend(&unused, unused.empty() ? "" : ", ", WindowName(quota.window_minutes()), " ",
                      routing::FormatPercent(quota.percent()));
    }
    totals.push_back({result.policy(), absl::StrCat(result.placed()),
                      absl::StrCat(result.fallen_back()), absl::StrCat(result.on_api_key()),
                      absl::StrCat(result.refused()), unused.empty() ? "-" : unused,
                      absl::StrCat(static_cast<int64_t>(result.decisions_per_second()))});
    for (const api::ReplayCount& model : result.models()) {
      details.push_back({result.policy(), model.name(), absl::StrCat(model.count())});
    }
    for (const api::ReplayCount& code : result.refusals()) {
      details.push_back({result.policy(),
                         {"refused: " + code.name(), Style::kWarning},
                         absl::StrCat(code.count())});
    }
  }
  out.Table(
      {"POLICY", "PLACED", "FALLEN BACK", "ON API KEY", "REFUSED", "QUOTA UNUSED", "DECISIONS/S"},
      totals);
  if (!details.empty()) out.Line().Table({"POLICY", "OUTCOME", "LAUNCHES"}, details);
}

std::string_view BillingName(std::string_view billing) {
  return billing == "api_key" ? "API key" : billing == "plan" ? "plan" : "unknown";
}

std::string WindowName(int32_t minutes) { return FormatSpan(absl::Minutes(minutes)); }

std::string DescribeLanes(int32_t live, bool limited, int32_t limit) {
  return limited ? absl::StrCat(live, "/", limit) : absl::StrCat(live);
}

}  // namespace yoke
