#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "yoke/api/accounts/accounts.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/cli/command.h"
#include "yoke/client/invitation.h"

namespace yoke {
namespace {

absl::StatusOr<api::Invitation> Invite(Context& context, const api::InviteRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const Connection& connection = config->connections.at(config->active);
  if (connection.transport != Connection::kHttps) {
    return Refusal("server_required",
                   "Invitations are to a server, and this connection is not one.",
                   "Set one up: yoke-server init --data DIR --url https://HOST:PORT");
  }
  ABSL_ASSIGN_OR_RETURN(const HttpsOrigin server, ParseHttpsOrigin(connection.api_url));
  ABSL_ASSIGN_OR_RETURN(auto invitation,
                        context.Call<api::Invitation>("invitations.create", request));
  invitation.set_invitation(
      InvitationUrl{server, invitation.secret(), connection.fingerprint}.ToString());
  invitation.clear_secret();
  return invitation;
}

void RenderInvitation(const api::Invitation& invitation, Terminal& out) {
  out.Line(absl::StrCat("To join as ", invitation.account(),
                        ", run this on the other computer. It works once, and expires ",
                        FormatRelative(FromTimestamp(invitation.expires_at()), absl::Now()), "."));
  out.Line("  yield login " + invitation.invitation());
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke invite", "Invite another computer or person to the server", &Invite,
                        &RenderInvitation),
    CliCommand::Calling<api::Empty, api::AccountList>("yoke accounts list",
                                                      "List the people on the server",
                                                      "accounts.list"),
    CliCommand::Calling<api::Empty, api::DeviceList>("yoke devices list",
                                                     "List your computers that hold a token",
                                                     "devices.list"),
    CliCommand::Calling<api::RevokeDeviceRequest, api::Device>(
        "yoke devices revoke", "Sign one of your computers out for good", "devices.revoke"),
    CliCommand::Calling<api::GrantRequest, api::DeviceList>(
        "yoke devices grant",
        "Let a person run agents on this computer, as you, with permissions bypassed",
        "devices.grant"),
    CliCommand::Calling<api::GrantRequest, api::DeviceList>("yoke devices ungrant",
                                                            "Take a grant on this computer back",
                                                            "devices.ungrant"),
});

}  // namespace
}  // namespace yoke
