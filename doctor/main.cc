// yoke-doctor: the checks of a repository, with no store, daemon or home folder.

#include <unistd.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/flags.h"
#include "base/json.h"
#include "base/refusal.h"
#include "base/terminal.h"
#include "base/version.h"
#include "doctor/render.h"
#include "doctor/runner.h"
#include "google/protobuf/json/json.h"

namespace yoke::doctor {
namespace {

CommandSpec Spec() {
  return {"yoke-doctor",
          "Check this repository's hook files, guidance and skills",
          {{"quick", "The quick checks (the default)"},
           {"full", "Every built-in check that needs no store"},
           {.name = "only", .help = "These checks", .value_name = "A,B", .repeated = true},
           {"project-checks", "The programs in .yoke/doctor/"},
           {"fix", "First repair what can safely be repaired"},
           {"junit", "Also write JUnit XML here", "FILE"},
           {"json", "Print one JSON object"},
           {"version", "Print the version"}},
          "It exits 1 if any check fails. `yoke doctor` also checks the computer."};
}

// Returns whether nothing failed.
absl::StatusOr<bool> Main(std::span<const std::string> args, Terminal& out) {
  if (!args.empty() && args[0] == "run") args = args.subspan(1);
  ABSL_ASSIGN_OR_RETURN(const ParsedFlags flags, ParseFlags(Spec(), args));
  if (!flags.help.empty() || flags.Has("version")) {
    out.Line(flags.help.empty() ? absl::StrCat("yoke-doctor ", kVersion) : flags.help);
    return true;
  }
  Subject subject = SubjectAt(CurrentDirectory(), nullptr);
  // A source archive has the files and no .git.
  if (!subject.checkout)
    subject.checkout = {.root = CurrentDirectory(), .main_root = CurrentDirectory()};
  const std::span<const std::string> only = flags.All("only");
  ABSL_ASSIGN_OR_RETURN(const Checks checks,
                        SelectChecks({.sets = flags.Has("quick") ? kQuick : 0,
                                      .full = flags.Has("full"),
                                      .project_checks = flags.Has("project-checks"),
                                      .only = {only.begin(), only.end()}},
                                     subject));
  const Report report = RunChecks(checks, subject, {flags.Has("fix"), "yoke-doctor"});
  if (flags.Has("junit")) ABSL_RETURN_IF_ERROR(WriteJunitXml(report, flags.Get("junit")));
  if (!flags.Has("json")) {
    RenderReport(report, out);
    return report.ok();
  }
  std::string json;
  ABSL_RETURN_IF_ERROR(google::protobuf::json::MessageToJsonString(
      report, &json,
      {.always_print_fields_with_no_presence = true, .preserve_proto_field_names = true}));
  out.Raw(absl::StrCat(R"({"success":true,"result":)", json, "}\n"));
  return report.ok();
}

}  // namespace
}  // namespace yoke::doctor

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  yoke::Terminal out(STDOUT_FILENO);
  const absl::StatusOr<bool> ok = yoke::doctor::Main(args, out);
  if (!ok.ok() && std::ranges::count(args, "--json") > 0) {
    const yoke::Json error = {{"code", yoke::RefusalCode(ok.status())},
                              {"message", ok.status().message()},
                              {"recovery_hint", yoke::RecoveryHint(ok.status())}};
    out.Raw(yoke::DumpJson({{"success", false}, {"error", error}}) + "\n");
    return yoke::ExitCode(ok.status());
  }
  out.Flush();
  if (!ok.ok()) return yoke::ReportRefusal(ok.status());
  return *ok ? yoke::ReportRefusal(out.status()) : std::max(1, yoke::ReportRefusal(out.status()));
}
