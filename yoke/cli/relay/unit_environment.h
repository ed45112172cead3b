#ifndef YOKE_CLI_RELAY_UNIT_ENVIRONMENT_H_
#define YOKE_CLI_RELAY_UNIT_ENVIRONMENT_H_

#include "base/environment.h"

namespace yoke {

// What a daemon that systemd starts needs of this command's environment. It holds no secret.
Environment UnitEnvironment();

}  // namespace yoke

#endif  // YOKE_CLI_RELAY_UNIT_ENVIRONMENT_H_
