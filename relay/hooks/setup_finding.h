// Something that keeps Yoke's hooks, guidance or commands from an agent.

#ifndef YOKE_RELAY_HOOKS_SETUP_FINDING_H_
#define YOKE_RELAY_HOOKS_SETUP_FINDING_H_

#include <string>

namespace yoke {

struct SetupFinding {
  std::string code;      // Stable, in snake_case. docs/hooks.md lists them.
  std::string message;   // Names the file and the cause.
  std::string recovery;  // The command or edit that fixes it.
};

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_SETUP_FINDING_H_
