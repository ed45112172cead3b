// Routing's messages, for people.

#ifndef YOKE_ROUTE_RENDER_H_
#define YOKE_ROUTE_RENDER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "base/terminal.h"
#include "relay/fleet/fleet.pb.h"
#include "yoke/api/machines/trace.pb.h"

namespace yoke {

// All of it but the refusal.
void RenderDecision(const fleet::Decision& decision, Terminal& out);

void RenderReplayReport(const api::ReplayReport& report, Terminal& out);

// "plan", "API key" or "unknown".
std::string_view BillingName(std::string_view billing);

// "5h", "7d".
std::string WindowName(int32_t minutes);

// "2/8", or "2" without a limit.
std::string DescribeLanes(int32_t live, bool limited, int32_t limit);

}  // namespace yoke

#endif  // YOKE_ROUTE_RENDER_H_
