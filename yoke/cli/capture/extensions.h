// How an area takes part in `yield login`, `logout`, `sync`, `forget` and `status`. Define a
// Registered<> of each. The context is on capture's connection.

#ifndef YOKE_CLI_CAPTURE_EXTENSIONS_H_
#define YOKE_CLI_CAPTURE_EXTENSIONS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/registry.h"  // IWYU pragma: export
#include "yoke/api/setup/setup.pb.h"
#include "yoke/cli/context.h"

namespace yoke {

// Either may be null. Both add what the user should know to `notes`, as does a refusal.
struct LoginStep {
  // After the import. `agreed` is --yes; without it, ask with Confirm().
  absl::Status (*login)(Context&, bool agreed, std::vector<std::string>& notes) = nullptr;
  absl::Status (*logout)(Context&, std::vector<std::string>& notes) = nullptr;
};

// Finishes work that follows from capture before the command returns. Either may be null.
struct CaptureFollowUp {
  absl::Status (*after_sync)(Context&) = nullptr;
  absl::Status (*after_forget)(Context&) = nullptr;
};

// Like StatusSection, for `yield status`. It runs only while logged in.
struct YieldStatusSection {
  int order;
  absl::Status (*report)(Context&, api::StatusReport&);
};

}  // namespace yoke

#endif  // YOKE_CLI_CAPTURE_EXTENSIONS_H_
