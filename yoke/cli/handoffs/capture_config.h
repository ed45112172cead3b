// Handoffs live where the sessions are: on the connection chosen at `yield login`.

#ifndef YOKE_CLI_HANDOFFS_CAPTURE_CONFIG_H_
#define YOKE_CLI_HANDOFFS_CAPTURE_CONFIG_H_

#include <optional>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "relay/capture/login.h"
#include "yoke/cli/context.h"
#include "yoke/config/config.h"
#include "yoke/config/home.h"

namespace yoke {

// Points `context` at that connection, and returns the config with it as the active one.
inline absl::StatusOr<Config> UseCaptureConfig(Context& context) {
  ABSL_ASSIGN_OR_RETURN(const Config* loaded, context.config());
  ABSL_ASSIGN_OR_RETURN(const std::optional<CaptureLogin> login, ReadCaptureLogin(MachineHome()));
  Config config = *loaded;
  if (login) config.active = login->connection;
  context.UseConnection(config.active);
  ABSL_RETURN_IF_ERROR(context.client().status());  // Refuses one that is gone.
  return config;
}

}  // namespace yoke

#endif  // YOKE_CLI_HANDOFFS_CAPTURE_CONFIG_H_
