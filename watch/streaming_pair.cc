#include "watch/streaming_pair.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "watch/progress_line.h"

namespace yoke::watch {
namespace {

// Empty if it can be woken.
std::string_view WhyInTurn(const SessionFacts& session) {
  if (session.kind == SessionKind::kUnknown) return "This is not a known session";
  if (session.kind == SessionKind::kSubagent)
    return "A subagent may be asking, and none can be woken";
  if (session.kind == SessionKind::kWorker) return "A launched worker ends with its turn";
  return session.idle_mechanism.empty() ? "This agent cannot be woken" : "";
}

std::string WatchCommand(Invocation invocation) {
  std::vector<std::string> words = std::move(invocation.program);
  words.push_back(invocation.wrapper);
  words.insert(words.end(), invocation.options.begin(), invocation.options.end());
  words.insert(words.end(), {"--raw-capture", invocation.paths.raw, "--progress-capture",
                             invocation.paths.progress});
  const bool escape = !std::ranges::all_of(invocation.args, CanBePasted);
  if (escape) words.emplace_back("--escaped");
  if (!invocation.args.empty()) words.emplace_back("--");
  for (const std::string& arg : invocation.args) words.push_back(escape ? absl::CEscape(arg) : arg);
  return ShellJoin(words);
}

}  // namespace

bool CanBePasted(std::string_view text) {
  return text.find_first_of("\n\t") == std::string_view::npos && Printable(text) == text;
}

std::string StreamingPair(Invocation invocation, const SessionFacts& session) {
  const std::string wrapper = invocation.wrapper;
  const CapturePaths paths = invocation.paths;
  const std::string program = ShellJoin(invocation.program);
  const std::string command = WatchCommand(std::move(invocation));
  if (const std::string_view why = WhyInTurn(session); !why.empty()) {
    const int64_t timeout = absl::ToInt64Milliseconds(session.foreground_limit);
    return absl::StrCat(ProgressLine(wrapper, "wait_mode=in-turn"),
                        ProgressLine(wrapper, absl::StrCat("timeout_ms=", timeout)), "# ", why,
                        ". Run this in the foreground, with that timeout:\n", command, "\n");
  }
  const std::string limit =
      session.idle_limit == absl::ZeroDuration()
          ? ""
          : absl::StrCat(" (timeout_ms=", absl::ToInt64Milliseconds(session.idle_limit), ")");
  return absl::StrCat(
      ProgressLine(wrapper, "wait_mode=background-wake"), "# Start this once, in the background:\n",
      command, "\n# Arm ", session.idle_mechanism, limit,
      " on this. If it expires, arm it again on the same line:\n", program, " tail ",
      ShellQuote(paths.progress), "\n# After the exit line, for detail:\ntail -80 ",
      ShellQuote(paths.raw), "\n");
}

}  // namespace yoke::watch
