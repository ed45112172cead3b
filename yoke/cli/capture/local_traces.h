#ifndef YOKE_CLI_CAPTURE_LOCAL_TRACES_H_
#define YOKE_CLI_CAPTURE_LOCAL_TRACES_H_

#include <set>
#include <string>

#include "absl/status/status.h"

namespace yoke {

// Removes what this computer's hooks remember of these conversations, and the task and output of
// the finished workers that had them.
absl::Status EraseLocalTraces(const std::set<std::string>& conversations);

}  // namespace yoke

#endif  // YOKE_CLI_CAPTURE_LOCAL_TRACES_H_
