// For a command that has queued a wake or a signal.

#ifndef YOKE_CLI_SESSIONS_RELAY_JOBS_H_
#define YOKE_CLI_SESSIONS_RELAY_JOBS_H_

#include "base/refusal.h"
#include "yoke/cli/context.h"
#include "yoke/daemon/control.h"

namespace yoke {

// The job may be this computer's. It is stored, so a relay that does not start is only a warning.
inline void StartRelayForJob(Context& context) {
  const absl::Status started = StartRelay().status();
  if (!started.ok()) context.err().Write(FormatRefusal(started), Style::kWarning);
}

}  // namespace yoke

#endif  // YOKE_CLI_SESSIONS_RELAY_JOBS_H_
