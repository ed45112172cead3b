#include "yoke/cli/capture/connection.h"

#include <optional>

#include "absl/status/status_macros.h"
#include "relay/capture/login.h"
#include "yoke/config/home.h"

namespace yoke {

absl::Status UseCaptureConnection(Context& context) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<CaptureLogin> login, ReadCaptureLogin(MachineHome()));
  if (login) context.UseConnection(login->connection);
  return absl::OkStatus();
}

}  // namespace yoke
