// The workbench of `yoke-server serve`. A browser acts as the device that signed it in.

#ifndef YOKE_UI_HOSTED_H_
#define YOKE_UI_HOSTED_H_

#include <functional>
#include <memory>
#include <string>

#include "yoke/engine/universe.h"
#include "yoke/ui/site.h"

namespace yoke {

// Refuses a request that is beyond the rate limit of its caller, who may have no account.
using RateCheck = std::function<absl::Status(const HttpRequest&, const Caller&)>;

std::unique_ptr<Site> NewHostedSite(Universe& universe, std::string host, RateCheck check_rate);

}  // namespace yoke

#endif  // YOKE_UI_HOSTED_H_
