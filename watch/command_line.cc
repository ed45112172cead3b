#include "watch/command_line.h"

#include <unistd.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/flags.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/supervision/supervision.h"
#include "base/terminal.h"
#include "base/text.h"
#include "base/version.h"
#include "watch/run.h"
#include "watch/streaming_pair.h"
#include "watch/tail.h"
#include "watch/wrapper.h"

namespace yoke::watch {
namespace {

constexpr std::string_view kPolling = "qa-wait";

std::string NameOf(const Host& host) {
  std::vector<std::string> words = host.program;
  words[0] = std::string(Basename(words[0]));
  return absl::StrJoin(words, " ");
}

absl::StatusOr<int> Print(std::string_view text) {
  Terminal out(STDOUT_FILENO);
  out.Write(text).Flush();
  ABSL_RETURN_IF_ERROR(out.status());
  return 0;
}

absl::StatusOr<int> PrintHelp(const Wrappers& wrappers, const Host& host) {
  std::vector<Row> rows;
  for (const std::string_view name : wrappers.Names()) {
    const absl::StatusOr<Wrapper> wrapper = wrappers.Load(name);
    rows.push_back({name, wrapper.ok() ? wrapper->description : wrapper.status().message()});
  }
  Terminal text;
  text.Line("Run a long command, keep all its output, and show only what needs attention.").Line();
  text.Line(absl::StrCat("Usage: ", NameOf(host), " WRAPPER [OPTIONS] -- ARGS"));
  text.Line(absl::StrCat("       ", NameOf(host), " tail PROGRESS-FILE")).Line();
  text.Line("Wrappers (a project adds its own as .yoke/watch/NAME.json):")
      .Table({}, rows, "  ")
      .Line();
  text.Line(absl::StrCat("For the options, see: ", NameOf(host), " run --help"));
  return Print(text.text());
}

// A bare number is seconds.
absl::StatusOr<absl::Duration> DurationFlag(const ParsedFlags& flags, std::string_view name,
                                            absl::Duration otherwise, bool may_be_zero = false) {
  if (!flags.Has(name)) return otherwise;
  const std::string text = flags.Get(name);
  double seconds = 0;
  const absl::Duration duration = absl::SimpleAtod(text, &seconds)
                                      ? absl::Seconds(seconds >= 0 && seconds < 1e9 ? seconds : -1)
                                      : ParseDuration(text).value_or(-absl::Seconds(1));
  if (duration >= absl::Milliseconds(1) || (may_be_zero && duration == absl::ZeroDuration()))
    return duration;
  return UsageError(absl::StrCat("--", name, " cannot be \"", text, "\"."),
                    "Give a positive number of seconds, or a time such as 90s or 10m.");
}

absl::StatusOr<int> RunTail(std::span<const std::string> args, const Host& host) {
  const CommandSpec spec = {
      .name = NameOf(host) + " tail",
      .summary = "Print a run's progress, from where the last tail of it stopped",
      .flags =
          {{.name = "file", .help = "The progress capture", .positional = true, .required = true},
           {"wait-seconds", "How long to wait for the run to start (default: 30)", "N"}},
      .footer =
          "Exits 0 at the run's exit line, whatever that says, and 3 if its writer is dead or "
          "absent."};
  ABSL_ASSIGN_OR_RETURN(const ParsedFlags flags, ParseFlags(spec, args));
  if (!flags.help.empty()) return Print(flags.help);
  ABSL_ASSIGN_OR_RETURN(
      const absl::Duration patience,
      DurationFlag(flags, "wait-seconds", absl::Seconds(30), /*may_be_zero=*/true));
  return Tail(CanonicalPath(flags.Get("file")), patience);
}

CommandSpec SpecOf(const Wrapper& wrapper, const Host& host) {
  CommandSpec spec = {
      .name = absl::StrCat(NameOf(host), " ", wrapper.name),
      .summary = wrapper.description,
      .flags = {{"print-streaming-pair", "Run nothing; print how this session should run it"},
                {"subagent", "With --print-streaming-pair: the caller is a subagent"},
                {"raw-capture", "Where all output goes (default: a new temporary file)", "FILE"},
                {"progress-capture", "Where the shown lines go (default: likewise)", "FILE"},
                {"flush-seconds", "Time between digests (default: 120; 0 shows every line)", "N"},
                {"whole-command", "ARGS name the program too, as in: -- python -m pytest"},
                {"escaped", "ARGS hold C escapes, such as \\n"}},
      .footer = absl::StrCat("After \"--\" come ARGS. It runs: ", ShellJoin(wrapper.command),
                             wrapper.command.empty() ? "" : " ", "ARGS")};
  if (wrapper.name == kPolling) {
    spec.flags.push_back({"cadence", "Time between attempts (default: 60s)", "TIME"});
    spec.flags.push_back(
        {"deadline", "Give up after this, with exit code 124 (default: 30m)", "TIME"});
  } else {
    spec.flags.push_back({"timeout", "Stop it after this long, with exit code 124", "TIME"});
    spec.flags.push_back({"stall-seconds", "Stop it after this long without output: 125", "N"});
  }
  return spec;
}

absl::StatusOr<CapturePaths> PathsOf(const ParsedFlags& flags, std::string_view wrapper) {
  const std::string temporary = GetEnv("TMPDIR");
  const std::string stem = JoinPath(temporary.empty() ? "/tmp" : temporary,
                                    absl::StrCat("yoke-watch-", wrapper, "-", RandomHex(6)));
  CapturePaths paths = {CanonicalPath(flags.Get("raw-capture", stem + ".raw")),
                        CanonicalPath(flags.Get("progress-capture", stem + ".progress"))};
  if (paths.raw == paths.progress && paths.raw != "/dev/null") {
    return UsageError("The raw and the progress capture are the same file.", "Name two files.");
  }
  if (!CanBePasted(paths.raw) || !CanBePasted(paths.progress)) {
    return UsageError("A capture's path holds a control character or is not UTF-8.",
                      "Name other files with --raw-capture and --progress-capture.");
  }
  return paths;
}

// The wrapper's command, then `args`. Yoke's own programs are taken from beside this one.
std::vector<std::string> CommandOf(const Wrapper& wrapper, const std::vector<std::string>& args) {
  std::vector<std::string> argv = wrapper.command;
  if (!argv.empty() && argv[0] == "yoke") {
    if (Exists(SiblingProgram("yoke"))) {
      argv[0] = SiblingProgram("yoke");
    } else if (wrapper.name == "doctor" && Exists(SiblingProgram("yoke-doctor"))) {
      argv = {SiblingProgram("yoke-doctor")};
    }
  }
  argv.insert(argv.end(), args.begin(), args.end());
  return argv;
}

absl::Status ReadTimes(const ParsedFlags& flags, RunPlan& plan) {
  ABSL_ASSIGN_OR_RETURN(plan.flush_period, DurationFlag(flags, "flush-seconds", plan.flush_period,
                                                        /*may_be_zero=*/true));
  ABSL_ASSIGN_OR_RETURN(plan.timeout, DurationFlag(flags, "timeout", plan.timeout));
  ABSL_ASSIGN_OR_RETURN(plan.stall_limit, DurationFlag(flags, "stall-seconds", plan.stall_limit));
  if (plan.wrapper.name == kPolling) {
    ABSL_ASSIGN_OR_RETURN(plan.cadence, DurationFlag(flags, "cadence", absl::Minutes(1)));
    ABSL_ASSIGN_OR_RETURN(plan.timeout, DurationFlag(flags, "deadline", absl::Minutes(30)));
  }
  return absl::OkStatus();
}

absl::StatusOr<int> PrintPair(const ParsedFlags& flags, const RunPlan& plan,
                              std::vector<std::string> args, const Host& host) {
  Invocation invocation = {host.program, plan.wrapper.name, {}, plan.paths, std::move(args)};
  for (const std::string name :
       {"flush-seconds", "timeout", "stall-seconds", "cadence", "deadline"}) {
    if (flags.Has(name))
      invocation.options.insert(invocation.options.end(), {"--" + name, OneLine(flags.Get(name))});
  }
  if (flags.Has("whole-command")) invocation.options.emplace_back("--whole-command");
  SessionFacts session = host.session ? host.session() : SessionFacts();
  if (flags.Has("subagent")) session.kind = SessionKind::kSubagent;
  return Print(StreamingPair(std::move(invocation), session));
}

absl::StatusOr<int> RunWrapper(Wrapper wrapper, std::span<const std::string> words,
                               const Host& host) {
  const auto divider = std::ranges::find(words, "--");
  const CommandSpec spec = SpecOf(wrapper, host);
  const absl::StatusOr<ParsedFlags> flags = ParseFlags(spec, {words.begin(), divider});
  if (!flags.ok()) {
    return UsageError(flags.status().message(), "The command's own arguments go after \"--\". " +
                                                    RecoveryHint(flags.status()));
  }
  if (!flags->help.empty()) return Print(flags->help);
  std::vector<std::string> args(divider == words.end() ? divider : divider + 1, words.end());
  for (std::string& arg : args) {
    if (flags->Has("escaped") && !absl::CUnescape(std::string(arg), &arg)) {
      return UsageError("An argument holds a faulty escape.",
                        "Correct it, or leave out --escaped.");
    }
  }
  RunPlan plan = {.wrapper = std::move(wrapper), .heartbeat = host.heartbeat};
  plan.argv = flags->Has("whole-command") ? args : CommandOf(plan.wrapper, args);
  if (plan.argv.empty()) {
    return UsageError("There is no command to run.",
                      absl::StrCat("Run: ", spec.name, " -- PROGRAM ARGS"));
  }
  ABSL_ASSIGN_OR_RETURN(plan.paths, PathsOf(*flags, plan.wrapper.name));
  ABSL_RETURN_IF_ERROR(ReadTimes(*flags, plan));
  if (flags->Has("print-streaming-pair")) return PrintPair(*flags, plan, std::move(args), host);
  return RunWatched(plan);
}

absl::StatusOr<int> Dispatch(std::span<const std::string> args, const Host& host) {
  const std::string_view first = args.empty() ? "--help" : std::string_view(args[0]);
  if (first == "--version") return Print(absl::StrCat(NameOf(host), " ", kVersion, "\n"));
  if (first == "tail") return RunTail(args.subspan(1), host);
  const Wrappers wrappers(CurrentDirectory());
  if (first == "--help" || first == "-h") return PrintHelp(wrappers, host);
  ABSL_ASSIGN_OR_RETURN(Wrapper wrapper, wrappers.Load(first));
  return RunWrapper(std::move(wrapper), args.subspan(1), host);
}

}  // namespace

int Main(std::span<const std::string> args, const Host& host) {
  HardenStreams();
  const absl::StatusOr<int> code = Dispatch(args, host);
  return code.ok() ? *code : ReportRefusal(code.status());
}

std::string OwnProgram(const std::string& name) {
  const std::string own = SiblingProgram(name);
  const std::string found = FindExecutable(name, GetEnv("PATH"));
  return !found.empty() && CanonicalPath(found) == CanonicalPath(own) ? name : own;
}

}  // namespace yoke::watch
