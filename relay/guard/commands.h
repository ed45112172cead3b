// The commands that a restricted run may run: those that read, and the usual test runners.

#ifndef YOKE_RELAY_GUARD_COMMANDS_H_
#define YOKE_RELAY_GUARD_COMMANDS_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "relay/guard/folder.h"

namespace yoke {

// Every program, option and operand must be known to be harmless. `own_tests` are further commands
// that the computer's owner allows, each of which may be followed by paths.
absl::Status JudgeCommand(std::string_view command, const GuardedFolder& folder,
                          std::span<const std::string> own_tests = {});

}  // namespace yoke

#endif  // YOKE_RELAY_GUARD_COMMANDS_H_
