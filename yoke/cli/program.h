// Finds the command that a command line names, runs it and prints the result.

#ifndef YOKE_CLI_PROGRAM_H_
#define YOKE_CLI_PROGRAM_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "yoke/cli/command.h"

namespace yoke {

// The commands whose names start with the words of `group`, sorted. It may be a program's name.
std::vector<const CliCommand*> CommandsUnder(std::string_view group);

// Returns the exit code.
int RunProgram(std::string_view program, std::span<const std::string> args);

}  // namespace yoke

#endif  // YOKE_CLI_PROGRAM_H_
