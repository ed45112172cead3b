// What the launcher may do on this computer, by its configuration.

#ifndef YOKE_DAEMON_LAUNCHER_HOST_H_
#define YOKE_DAEMON_LAUNCHER_HOST_H_

#include <functional>
#include <memory>

#include "relay/launcher/launcher.h"
#include "yoke/config/config.h"

namespace yoke {

LauncherHost HostFromConfig(const std::function<std::shared_ptr<const Config>()>& config);

}  // namespace yoke

#endif  // YOKE_DAEMON_LAUNCHER_HOST_H_
