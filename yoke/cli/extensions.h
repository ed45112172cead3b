// How an area takes part in `yoke onboard` and `yoke status`. Define a Registered<> of each.

#ifndef YOKE_CLI_EXTENSIONS_H_
#define YOKE_CLI_EXTENSIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/git.h"
#include "base/registry.h"  // IWYU pragma: export
#include "yoke/api/setup/setup.pb.h"
#include "yoke/cli/context.h"

namespace yoke {

struct Onboarding {
  std::optional<Checkout> checkout;  // Absent outside a repository: only the computer is set up.
  api::OnboardResult result;         // In `apply`, its project is set. Add to `notes`.
};

struct OnboardingStep {
  int order;  // Lower first. The relay is started after the last.
  // What `apply` would write, a line each. It must change nothing, and may run before the computer
  // is set up. Either may be null.
  absl::StatusOr<std::vector<std::string>> (*plan)(Context&, const Onboarding&);
  absl::Status (*apply)(Context&, Onboarding&);
};

// Adds lines and issues to `yoke status`, from what is cached: it must take under a millisecond or
// two. It runs only when the config has loaded; a refusal becomes an issue.
struct StatusSection {
  int order;
  absl::Status (*report)(Context&, api::StatusReport&);
};

void AddStatusLine(api::StatusReport& report, std::string_view name, std::string_view text);
void AddStatusIssue(api::StatusReport& report, const absl::Status& refusal);
void RenderStatusReport(const api::StatusReport& report, Terminal& out);

}  // namespace yoke

#endif  // YOKE_CLI_EXTENSIONS_H_
