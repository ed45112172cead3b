// What `yoke status` says about hooks.

#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/file.h"
#include "relay/hooks/harness_api.h"
#include "relay/hooks/hook_state.h"
#include "yoke/cli/extensions.h"
#include "yoke/hook/uplink.h"

namespace yoke {
namespace {

absl::Status ReportHooks(Context& context, api::StatusReport& report) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const absl::Time now = absl::Now();
  if (const RegisteredCheckout* checkout = config->CheckoutAt(CurrentDirectory())) {
    std::vector<std::string> fired;
    for (const HookHarness* harness : AllHookHarnesses()) {
      if (const auto at = LastHookInCheckout(HooksFolder(), harness->id, checkout->checkout)) {
        fired.push_back(absl::StrCat(harness->manifest().name, " ", FormatRelative(*at, now)));
      }
    }
    AddStatusLine(report, "hooks",
                  fired.empty() ? "none has run here yet; yoke doctor checks them"
                                : absl::StrCat("ran in ", absl::StrJoin(fired, ", ")));
  }
  return absl::OkStatus();
}

const Registered<StatusSection> kSection({50, &ReportHooks});

}  // namespace
}  // namespace yoke
