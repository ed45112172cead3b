#include "yoke/client/client.h"

#include "base/refusal.h"
#include "yoke/client/https.h"
#include "yoke/client/local.h"
#include "yoke/config/connections.h"

namespace yoke {

absl::StatusOr<std::unique_ptr<Client>> Connect(const Config& config, std::string_view name) {
  if (config.machine_id.empty()) {
    return Refusal("not_onboarded", "Yoke is not set up on this computer.",
                   "Run yoke onboard in a repository, or yield login.");
  }
  ABSL_ASSIGN_OR_RETURN(const Connection* connection,
                        FindConnection(config, name.empty() ? config.active : name));
  if (connection->transport == Connection::kHttps) {
    ABSL_ASSIGN_OR_RETURN(std::string token, ReadCredential(*connection));
    return NewHttpsClient(*connection, std::move(token));
  }
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<SqlDriver> driver, LocalDriver(*connection));
  return std::make_unique<LocalClient>(std::move(driver), config.machine_id);
}

}  // namespace yoke
