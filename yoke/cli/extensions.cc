#include "yoke/cli/extensions.h"

#include <algorithm>

#include "base/refusal.h"

namespace yoke {

void AddStatusLine(api::StatusReport& report, std::string_view name, std::string_view text) {
  api::StatusLine& line = *report.add_lines();
  line.set_name(name);
  line.set_text(text);
}

void AddStatusIssue(api::StatusReport& report, const absl::Status& refusal) {
  if (refusal.ok() ||
      std::ranges::count(report.issues(), refusal.message(), &api::StatusIssue::message) > 0) {
    return;
  }
  api::StatusIssue& issue = *report.add_issues();
  issue.set_code(RefusalCode(refusal));
  issue.set_message(refusal.message());
  issue.set_recovery_hint(RecoveryHint(refusal));
}

void RenderStatusReport(const api::StatusReport& report, Terminal& out) {
  std::vector<Row> rows;
  for (const api::StatusLine& line : report.lines())
    rows.push_back({{line.name(), Style::kDim}, line.text()});
  out.Table({}, rows);
  for (const api::StatusIssue& issue : report.issues()) {
    out.Line().Write("problem (" + issue.code() + "): ", Style::kBad).Line(issue.message());
    out.Line("fix: " + issue.recovery_hint());
  }
}

}  // namespace yoke
