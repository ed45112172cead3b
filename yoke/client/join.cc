#include "yoke/client/join.h"

#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/sha256.h"
#include "yoke/api/accounts/accounts.pb.h"
#include "yoke/client/https.h"
#include "yoke/client/invitation.h"
#include "yoke/config/connections.h"

namespace yoke {
namespace {

std::string NameFor(const Config& config, const HttpsOrigin& server) {
  for (const auto& [name, connection] : config.connections) {
    if (connection.api_url == server.ToUrl()) return name;
  }
  const std::string stem = CheckConnectionName(server.host).ok() ? server.host : "server";
  std::string name = stem;
  for (int n = 2; config.connections.contains(name); ++n) name = absl::StrCat(stem, "-", n);
  return name;
}

}  // namespace

absl::StatusOr<JoinedServer> JoinServer(std::string_view invitation, std::string_view name,
                                        bool activate) {
  ABSL_ASSIGN_OR_RETURN(const InvitationUrl url, InvitationUrl::Parse(invitation));
  ABSL_ASSIGN_OR_RETURN(const Config config, SetUpMachine());
  const Connection connection{
      .name = name.empty() ? NameFor(config, url.server) : std::string(name),
      .transport = std::string(Connection::kHttps),
      .api_url = url.server.ToUrl(),
      .fingerprint = url.fingerprint};
  ABSL_RETURN_IF_ERROR(CheckConnectionName(connection.name));  // Before the invitation is spent.

  const std::string token = "yoke_" + RandomHex(32);
  api::RedeemRequest request;
  request.set_secret(url.secret);
  request.set_token_sha256(Sha256Hex(token));
  request.set_machine_id(config.machine_id);
  request.set_machine_name(config.machine_name);
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Client> client, NewHttpsClient(connection, ""));
  ABSL_ASSIGN_OR_RETURN(const auto account,
                        client->Call<api::Account>("invitations.redeem", request));
  ABSL_RETURN_IF_ERROR(SaveConnection(connection, token, activate));
  return JoinedServer{connection.name, connection.api_url, account.name()};
}

}  // namespace yoke
