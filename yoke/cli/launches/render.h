// Launches as people read them.

#ifndef YOKE_CLI_LAUNCHES_RENDER_H_
#define YOKE_CLI_LAUNCHES_RENDER_H_

#include <string>

#include "base/terminal.h"
#include "yoke/api/launches/launches.pb.h"

namespace yoke {

// "claude-cli claude-opus-5 high on laptop"
std::string DescribeRun(const api::LaunchRun& run);

void RenderLaunch(const api::Launch& launch, Terminal& out);
void RenderLaunches(const api::LaunchList& list, Terminal& out);

}  // namespace yoke

#endif  // YOKE_CLI_LAUNCHES_RENDER_H_
