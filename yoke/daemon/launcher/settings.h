// The launcher's settings in config.json.

#ifndef YOKE_DAEMON_LAUNCHER_SETTINGS_H_
#define YOKE_DAEMON_LAUNCHER_SETTINGS_H_

#include <string_view>

#include "yoke/config/keys.h"

namespace yoke {

// How long the relay may be silent before the outcome of its launches counts as unknown.
inline constexpr Setting kLaunchLeaseSeconds{"launch_lease_seconds", 120, 1, 3600};

// A list of the commands that run a project's tests, for restricted runs on this computer.
inline constexpr std::string_view kTestCommandsKey = "remote_run_test_commands";

}  // namespace yoke

#endif  // YOKE_DAEMON_LAUNCHER_SETTINGS_H_
