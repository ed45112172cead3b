#include "yoke/cli/program.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/flags.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/version.h"
#include "relay/harness/manifest.h"
#include "yoke/api/json.h"
#include "yoke/cli/request_flags.h"

namespace yoke {
namespace {

// Every name and alias.
using Names = std::map<std::string_view, const CliCommand*>;

Names AllNames() {
  Names names;
  for (const Commands& commands : Registered<Commands>::All()) {
    for (const CliCommand& command : commands) {
      names[command.name] = &command;
      for (const std::string_view alias : command.aliases) names[alias] = &command;
    }
  }
  return names;
}

// The words that may follow `group`, each with a summary or the words that may follow it in turn.
std::map<std::string_view, std::string> NextWords(const Names& names, const std::string& group) {
  std::map<std::string_view, std::string> next;
  const std::string start = group + " ";
  for (auto it = names.lower_bound(start); it != names.end() && it->first.starts_with(start);
       ++it) {
    const std::string_view rest = it->first.substr(start.size());
    const std::string_view word = rest.substr(0, rest.find(' '));
    if (next.contains(word)) continue;
    const auto further = NextWords(names, absl::StrCat(start, word));
    const std::string list = absl::StrJoin(
        further, ", ", [](std::string* out, const auto& entry) { *out += entry.first; });
    next[word] = word != rest   ? list
                 : list.empty() ? std::string(it->second->summary)
                                : absl::StrCat(it->second->summary, " (", list, ")");
  }
  return next;
}

void PrintGroup(const Names& names, const std::string& group, Terminal& out) {
  std::vector<Row> rows;
  for (const auto& [word, summary] : NextWords(names, group)) {
    rows.push_back({{word, Style::kBold}, summary});
  }
  if (rows.empty()) return;
  out.Line(absl::StrCat("usage: ", group, " COMMAND [--help]")).Line().Table({}, rows, "  ");
}

absl::Status UnknownCommand(const Names& names, const std::string& group, std::string_view word) {
  std::vector<std::string_view> known;
  for (const auto& [next, summary] : NextWords(names, group)) known.push_back(next);
  const std::string_view meant = ClosestWord(word, known);
  return UsageError(absl::StrCat("There is no command \"", group, " ", word, "\"."),
                    meant.empty() ? absl::StrCat("See ", group, " --help")
                                  : absl::StrCat("Did you mean: ", group, " ", meant));
}

int Fail(const absl::Status& refusal, bool json) {
  if (!json) return ReportRefusal(refusal);
  Terminal(STDOUT_FILENO).Raw(FailureJson(refusal) + "\n");
  return ExitCode(refusal);
}

int Execute(const CliCommand& command, const ParsedFlags& flags) {
  if (flags.Has("env")) setenv("YOKE_ENV", flags.Get("env").c_str(), 1);
  Context context(flags.Has("json"),
                  flags.Get("session-id", CurrentAgentSession(CurrentEnvironment()).id));
  const std::unique_ptr<google::protobuf::Message> request(command.request->New());
  const std::unique_ptr<google::protobuf::Message> response(command.response->New());
  absl::Status status = FillRequest(flags, context, *request);
  if (status.ok()) status = command.run(context, *request, *response);
  context.out().Flush();
  context.err().Flush();
  if (!status.ok()) return Fail(status, context.json());

  Terminal out(STDOUT_FILENO);
  if (context.json()) {
    out.Raw(SuccessJson(*response) + "\n");
  } else {
    command.render(*response, out);
  }
  out.Flush();
  status = out.status();
  if (!context.json()) status.Update(context.out().status());
  return status.ok() ? context.exit_code : ReportRefusal(status);
}

}  // namespace

std::vector<const CliCommand*> CommandsUnder(std::string_view group) {
  std::vector<const CliCommand*> commands;
  for (const auto& [name, command] : AllNames()) {
    if (name == command->name && absl::StrCat(name, " ").starts_with(absl::StrCat(group, " "))) {
      commands.push_back(command);
    }
  }
  return commands;
}

int RunProgram(std::string_view program, std::span<const std::string> args) {
  Terminal out(STDOUT_FILENO);
  if (args.size() == 1 && args[0] == "--version") {
    out.Line(absl::StrCat(program, " ", kVersion));
    return 0;
  }
  const auto own = args.first(std::ranges::find(args, "--") - args.begin());
  const bool json = std::ranges::count(own, "--json") > 0;
  const bool asked_help = !args.empty() && args[0] == "help";
  if (asked_help) args = args.subspan(1);

  const Names names = AllNames();
  std::string group(program);
  for (; !args.empty(); args = args.subspan(1)) {
    std::string longer = absl::StrCat(group, " ", args[0]);
    const auto next = names.lower_bound(longer);
    if (next == names.end() || !absl::StrCat(next->first, " ").starts_with(longer + " ")) break;
    group = std::move(longer);
  }
  const std::string help_flag[] = {"--help"};
  if (asked_help && args.empty()) args = help_flag;

  const auto found = names.find(group);
  const CliCommand* command = found == names.end() ? nullptr : found->second;
  if (command != nullptr && command->main != nullptr) return command->main(args);
  const CommandSpec spec = command == nullptr ? CommandSpec{group} : DescribeCommand(*command);
  if (!args.empty() && !args[0].starts_with('-') && !NextWords(names, group).empty() &&
      std::ranges::none_of(spec.flags, &FlagSpec::positional)) {
    return Fail(UnknownCommand(names, group, args[0]), json);
  }
  if (command == nullptr) {
    if (json) return Fail(UsageError("A command is missing.", "See " + group + " --help"), json);
    PrintGroup(names, group, out);
    return !args.empty() && (args[0] == "--help" || args[0] == "-h") ? 0 : 2;
  }
  const absl::StatusOr<ParsedFlags> flags = ParseFlags(spec, args);
  if (!flags.ok()) return Fail(flags.status(), json);
  if (flags->help.empty()) return Execute(*command, *flags);
  out.Line(flags->help);
  PrintGroup(names, group, out);
  return 0;
}

}  // namespace yoke
