// The launcher's settings in config.json.

#ifndef YOKE_DAEMON_LAUNCHER_SETTINGS_H_
#define YOKE_DAEMON_LAUNCHER_SETTINGS_H_

#include "yoke/config/keys.h"

namespace yoke {

// How long the relay may be silent before the outcome of its launches counts as unknown.
inline constexpr Setting kLaunchLeaseSeconds{"launch_lease_seconds", 120, 1, 3600};

}  // namespace yoke

#endif  // YOKE_DAEMON_LAUNCHER_SETTINGS_H_
