// What `yoke ui` and `yoke-server ui` share through the machine home.

#ifndef YOKE_UI_LOCAL_STATE_H_
#define YOKE_UI_LOCAL_STATE_H_

#include <string>

#include "absl/status/statusor.h"
#include "yoke/api/ui/ui.pb.h"

namespace yoke {

inline constexpr char kUiReady[] = "Serving the workbench. For its address, run: yoke ui";

// This computer's token, which is made on first use.
absl::StatusOr<std::string> UiToken();

// Where it runs, last ran or would run.
api::UiStatus ReadUiStatus();

// Records that this process serves there.
absl::Status RecordUiStart(const std::string& host, int port);

// Refuses as `host_not_loopback` or `usage`.
absl::Status CheckUiAddress(const std::string& host, int port);

}  // namespace yoke

#endif  // YOKE_UI_LOCAL_STATE_H_
