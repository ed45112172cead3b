// A surface's reading, in words.

#ifndef YOKE_CLI_HEARTBEAT_DESCRIBE_H_
#define YOKE_CLI_HEARTBEAT_DESCRIBE_H_

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "relay/fleet/fleet.pb.h"

namespace yoke {

// "2.1.358, signed in (plan), 5 models", or what is wrong and how to fix it.
std::string DescribeSurface(const fleet::SurfaceReading& surface, absl::Time now);

// A line for each window, or one that says why there is none.
std::vector<std::string> DescribeMeter(const fleet::Meter& meter, absl::Time now);

}  // namespace yoke

#endif  // YOKE_CLI_HEARTBEAT_DESCRIBE_H_
