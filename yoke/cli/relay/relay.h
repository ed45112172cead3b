#ifndef YOKE_CLI_RELAY_RELAY_H_
#define YOKE_CLI_RELAY_RELAY_H_

#include "yoke/api/setup/setup.pb.h"

namespace yoke {

// Adds a line for the daemon, and an issue for each problem that it reports.
void AddRelayStatus(const api::RelayStatus& relay, api::StatusReport& report);

}  // namespace yoke

#endif  // YOKE_CLI_RELAY_RELAY_H_
