// Browsers that a device has signed in to the server's workbench.

#ifndef YOKE_ENGINE_UI_BROWSERS_H_
#define YOKE_ENGINE_UI_BROWSERS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "relay/fleet/fleet.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

inline constexpr absl::Duration kBrowserLifetime = absl::Hours(30 * 24);

struct Browser {
  Caller caller;  // The device's. It has no account if the browser is not signed in.
  fleet::RoutingTable routing;
};

// Spends a sign-in link, after which `credential` names the browser. False if it is no live link.
absl::StatusOr<bool> RedeemSignInLink(Call& call, std::string_view secret,
                                      std::string_view credential);

absl::StatusOr<Browser> FindBrowser(Call& call, std::string_view credential);

}  // namespace yoke

#endif  // YOKE_ENGINE_UI_BROWSERS_H_
