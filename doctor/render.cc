#include "doctor/render.h"

#include <fcntl.h>

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/text.h"
#include "doctor/runner.h"

namespace yoke::doctor {
namespace {

Cell Label(std::string_view verdict) {
  if (verdict == kPass) return {"PASS", Style::kGood};
  if (verdict == kWarn) return {"WARN", Style::kWarning};
  return verdict == kFail ? Cell("FAIL", Style::kBad) : Cell("N/A ", Style::kDim);
}

std::string Xml(std::string_view text) {
  return absl::StrReplaceAll(Printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"\uFFFE", "\uFFFD"},
                                               {"\uFFFF", "\uFFFD"}});
}

}  // namespace

void RenderReport(const Report& report, Terminal& out) {
  size_t width = 0;
  for (const Result& check : report.checks()) width = std::max(width, check.name().size());
  for (const Result& check : report.checks()) {
    const Cell label = Label(check.verdict());
    out.Write(label.text, label.style)
        .Line(absl::StrFormat(" %-*s  %s", static_cast<int>(width), check.name(), check.detail()));
    for (const std::string& action : check.fixed()) out.Line("     done: " + action, Style::kGood);
    std::set<std::string_view> shown;
    for (const Problem& problem : check.problems()) {
      if (problem.code() == "check_blocked" || !shown.insert(problem.recovery_hint()).second)
        continue;
      out.Line("     fix: " + problem.recovery_hint(), Style::kBold);
    }
  }
  out.Line().Line(absl::StrCat(report.passed(), " passed, ", report.warned(), " warned, ",
                               report.failed(), " failed, ", report.not_applicable(),
                               " not applicable"));
}

std::string JunitXml(const Report& report) {
  std::string xml = absl::StrFormat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"yoke-doctor\" tests=\"%d\" failures=\"%d\" errors=\"0\" "
      "skipped=\"%d\">\n",
      report.checks_size(), report.failed(), report.not_applicable());
  for (const Result& check : report.checks()) {
    std::string problems;
    for (const Problem& problem : check.problems()) {
      absl::StrAppend(&problems, problem.fails() ? "FAIL " : "WARN ", problem.message(),
                      "\nfix: ", problem.recovery_hint(), "\n");
    }
    absl::StrAppendFormat(&xml, R"(    <testcase classname="yoke-doctor" name="%s" time="%.3f">)",
                          Xml(check.name()), check.seconds());
    if (check.verdict() == kFail) {
      absl::StrAppendFormat(&xml, R"(<failure type="%s" message="%s">%s</failure>)",
                            Xml(std::ranges::find_if(check.problems(), &Problem::fails)->code()),
                            Xml(check.detail()), Xml(problems));
    } else if (check.verdict() == kNotApplicable) {
      absl::StrAppendFormat(&xml, R"(<skipped message="%s"/>)", Xml(check.detail()));
    } else {
      absl::StrAppend(&xml, "<system-out>", Xml(problems.empty() ? check.detail() : problems),
                      "</system-out>");
    }
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

absl::Status WriteJunitXml(const Report& report, const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const Fd file, OpenFile(path, O_WRONLY | O_CREAT | O_TRUNC, 0644));
  return WriteAll(file.get(), path, JunitXml(report));
}

}  // namespace yoke::doctor
