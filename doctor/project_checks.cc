#include "doctor/project_checks.h"

#include <sys/stat.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/escapes/escapes.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/subprocess.h"
#include "base/text.h"

namespace yoke::doctor {
namespace {

constexpr std::string_view kFolder = ".yoke/doctor";
constexpr std::string_view kSummary = "The project's own check";
// Programs exit 1 or 2 when they break, so neither may mean anything milder than a failure.
constexpr int kExitNotApplicable = 77;
constexpr int kExitWarning = 78;
constexpr size_t kMaxDetail = 500;

absl::Status RunProgram(const std::string& path, const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const FileInfo file, Stat(path));
  if ((file.mode & S_IXUSR) == 0) {
    return Refusal("project_check_not_executable", path + " is not executable.",
                   absl::StrCat("Run `chmod +x ", ShellQuote(path), "`."));
  }
  ABSL_ASSIGN_OR_RETURN(const RunResult ran,
                        Run({{path}, subject.checkout->root, subject.environment},
                            {.timeout = absl::Minutes(1), .max_output_bytes = size_t{1} << 20}));
  const std::string output = StripEscapes(absl::StrCat(ran.out, "\n", ran.err));
  std::string said;
  std::string hint = absl::StrCat("Run `", ShellQuote(path), "` to see what it needs.");
  for (std::string_view line : absl::StrSplit(output, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (absl::ConsumePrefix(&line, "fix: ")) {
      hint = Ellipsize(ValidUtf8(line), kMaxDetail);
    } else {
      absl::StrAppend(&said, line, " ");
    }
  }
  said = Ellipsize(OneLine(said), kMaxDetail);
  if (said.empty()) said = absl::StrCat(Basename(path), " exited ", ran.exit_code, ".");
  switch (ran.exit_code) {
    case 0:
      findings.Pass(said);
      break;
    case kExitNotApplicable:
      findings.NotApplicable(said);
      break;
    case kExitWarning:
      findings.Warn(Refusal("project_check_warned", said, hint));
      break;
    default:
      findings.Fail(Refusal("project_check_failed", said, hint));
  }
  return absl::OkStatus();
}

}  // namespace

Checks ProjectChecks(const Subject& subject) {
  if (!subject.checkout) return {};
  const std::string folder = JoinPath(subject.checkout->root, kFolder);
  const absl::StatusOr<std::vector<std::string>> names = ListDirectory(folder);
  if (absl::IsNotFound(names.status())) return {};
  if (!names.ok()) {
    return {{0, absl::StrCat(kProjectCheckPrefix, "folder"), kSummary, 0,
             [status = names.status()](const Subject&, Findings&) { return status; }}};
  }
  Checks checks;
  for (const std::string& name : *names) {
    const std::string path = JoinPath(folder, name);
    if (name.starts_with('.') || name.ends_with('~') || absl::EndsWithIgnoreCase(name, ".md") ||
        IsDirectory(path)) {
      continue;
    }
    checks.push_back({0, absl::StrCat(kProjectCheckPrefix, name), kSummary, 0,
                      [path](const Subject& examined, Findings& findings) {
                        return RunProgram(path, examined, findings);
                      }});
  }
  return checks;
}

Check ProjectChecksNote(size_t count) {
  return {0, "project-checks", kSummary, 0, [count](const Subject&, Findings& findings) {
            findings.NotApplicable(
                count == 0 ? absl::StrCat("There are none in ", kFolder, ".")
                           : absl::StrCat(count, " in ", kFolder,
                                          " not run. If you trust them, pass --project-checks."));
            return absl::OkStatus();
          }};
}

}  // namespace yoke::doctor
