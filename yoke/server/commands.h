// The subcommands of yoke-server. Each adds itself with a Registered<ServerCommand>.

#ifndef YOKE_SERVER_COMMANDS_H_
#define YOKE_SERVER_COMMANDS_H_

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/flags.h"
#include "base/registry.h"  // IWYU pragma: export
#include "base/terminal.h"

namespace yoke {

struct ServerCommand {
  std::string_view name;
  std::string_view summary;
  std::vector<FlagSpec> flags;
  absl::Status (*run)(const ParsedFlags&, Terminal& out);
};

inline FlagSpec DataFlag() { return {"data", "The server's folder", "DIR", false, true}; }

}  // namespace yoke

#endif  // YOKE_SERVER_COMMANDS_H_
