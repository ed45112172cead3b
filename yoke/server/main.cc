#include <unistd.h>

#include <map>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/version.h"
#include "yoke/server/commands.h"

namespace yoke {
namespace {

absl::Status Main(std::span<const std::string> args) {
  Terminal out(STDOUT_FILENO);
  std::map<std::string_view, const ServerCommand*> commands;
  for (const ServerCommand& command : Registered<ServerCommand>::All())
    commands[command.name] = &command;
  const std::string first = args.empty() ? "" : args[0];
  if (first == "--version") return out.Line(absl::StrCat("yoke-server ", kVersion)).status();
  if (first == "--help" || first == "-h") {
    std::vector<Row> rows;
    rows.reserve(commands.size());
    for (const auto& [name, command] : commands)
      rows.push_back({{name, Style::kBold}, command->summary});
    return out.Line("usage: yoke-server COMMAND [--help]\n").Table({}, rows, "  ").status();
  }
  if (!commands.contains(first))
    return UsageError("Name a command, such as init or serve.", "See yoke-server --help");
  const ServerCommand& command = *commands[first];
  ABSL_ASSIGN_OR_RETURN(
      const ParsedFlags flags,
      ParseFlags({"yoke-server " + first, std::string(command.summary), command.flags},
                 args.subspan(1)));
  return flags.help.empty() ? command.run(flags, out) : out.Write(flags.help).status();
}

}  // namespace
}  // namespace yoke

int main(int argc, char** argv) {
  return yoke::ReportRefusal(yoke::Main(std::vector<std::string>(argv + 1, argv + argc)));
}
