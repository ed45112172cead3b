#include "yoke/daemon/launcher/host.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/git.h"
#include "base/refusal.h"
#include "yoke/daemon/heartbeat/this_machine.h"
#include "yoke/daemon/launcher/settings.h"

namespace yoke {
namespace {

absl::StatusOr<Checkout> FindRegisteredCheckout(const Config& config,
                                                const launcher::Start& start) {
  const std::string named(start.workspace().checkout());
  std::vector<std::string> candidates = {named};
  if (named.empty()) {
    candidates.clear();
    for (const RegisteredCheckout& entry : config.checkouts) candidates.push_back(entry.checkout);
  }
  for (const std::string& directory : candidates) {
    const RegisteredCheckout* registered = config.CheckoutAt(directory);
    if (registered == nullptr || registered->project_id != start.project_id()) continue;
    const std::optional<Checkout> checkout = FindCheckout(directory);
    if (checkout && checkout->root == directory) return *checkout;
  }
  return Refusal("project_checkout_missing",
                 absl::StrCat(config.machine_name, " has no checkout of this project registered",
                              named.empty() ? "" : " at ", named, "."),
                 "Run `yoke onboard` in a clone there, then launch again.");
}

}  // namespace

LauncherHost HostFromConfig(const std::function<std::shared_ptr<const Config>()>& config) {
  return {
      .find_checkout =
          [config](const launcher::Start& start) {
            return FindRegisteredCheckout(*config(), start);
          },
      .find_agent = [config](const Manifest& manifest) -> absl::StatusOr<AgentProgram> {
        ABSL_ASSIGN_OR_RETURN(auto agent, FindInstalledAgent(*config(), manifest));
        return AgentProgram{std::move(agent.executable), std::move(agent.environment)};
      },
      .test_commands =
          [config] {
            const std::shared_ptr<const Config> now = config();
            const Json& commands = Member(now->document, kTestCommandsKey);
            return commands.is_array() ? commands.get<std::vector<std::string>>()
                                       : std::vector<std::string>();
          },
  };
}

}  // namespace yoke
