#ifndef YOKE_RELAY_HARNESS_CURSOR_PROBE_ANSWERS_H_
#define YOKE_RELAY_HARNESS_CURSOR_PROBE_ANSWERS_H_

#include <string_view>

#include "relay/fleet/fleet.pb.h"

namespace yoke {

// From what `cursor-agent --list-models` prints: rows of "token - label" among other lines.
fleet::ModelListing CursorModels(std::string_view output);

}  // namespace yoke

#endif  // YOKE_RELAY_HARNESS_CURSOR_PROBE_ANSWERS_H_
