// `--open`: handing the terminal to an agent.

#ifndef YOKE_CLI_HANDOFFS_OPENING_H_
#define YOKE_CLI_HANDOFFS_OPENING_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "yoke/cli/context.h"

namespace yoke {

// Refuses what could not be opened, before anything is restored. An empty `agent` is not checked.
absl::Status CheckOpenable(Context& context, const std::string& agent);

// Replaces this process with `words`, the agent's command, in `folder`. Returns only on failure.
absl::Status OpenAgent(Context& context, const std::string& agent, const std::string& folder,
                       std::vector<std::string> words);

}  // namespace yoke

#endif  // YOKE_CLI_HANDOFFS_OPENING_H_
