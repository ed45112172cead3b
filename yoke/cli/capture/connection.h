#ifndef YOKE_CLI_CAPTURE_CONNECTION_H_
#define YOKE_CLI_CAPTURE_CONNECTION_H_

#include "absl/status/status.h"
#include "yoke/cli/context.h"

namespace yoke {

// Points `context` at the connection chosen at `yield login`. While logged out, it
// stays on the active one.
absl::Status UseCaptureConnection(Context& context);

}  // namespace yoke

#endif  // YOKE_CLI_CAPTURE_CONNECTION_H_
