#include "yoke/engine/accounts/devices.h"

#include "base/sha256.h"
#include "yoke/engine/testing.h"

namespace yoke {
namespace {

class Devices : public EngineTest {
 protected:
  absl::StatusOr<std::string> Invite(const Caller& caller, std::string_view request = "") {
    ABSL_ASSIGN_OR_RETURN(
        const auto invitation,
        Ask<api::Invitation>(caller, "invitations.create", Text<api::InviteRequest>(request)));
    return invitation.secret();
  }

  // The machine's name is its id and its token too.
  absl::Status Redeem(const std::string& secret, const std::string& machine,
                      std::string_view salt = "") {
    api::RedeemRequest request;
    request.set_secret(secret);
    request.set_token_sha256(Sha256Hex(absl::StrCat(machine, salt)));
    request.set_machine_id(machine);
    request.set_machine_name(machine);
    return Ask<api::Account>({}, "invitations.redeem", request).status();
  }

  Caller Holder(std::string_view token) {
    Call call(universe_.store(), ann_, Effect::kReads, now_);
    return Authenticate(call, token).value();
  }
};
YOKE_ON_BOTH_STORES(Devices);

TEST_P(Devices, AnInvitationWorksOnceAndExpires) {
  const std::string secret = Invite(bob_).value();
  ABSL_ASSERT_OK(Redeem(secret, "one"));
  ABSL_EXPECT_OK(Redeem(secret, "one"));  // The same request, after a lost reply.
  EXPECT_THAT(Redeem(secret, "two"), IsRefused("invitation_invalid"));
  EXPECT_EQ(Holder("one").account_id, bob_.account_id);
  EXPECT_FALSE(Holder("one").administrator);
  EXPECT_EQ(Holder("two").account_id, "");

  const std::string late = Invite(bob_).value();
  now_ += absl::Hours(24);
  EXPECT_THAT(Redeem(late, "three"), IsRefused("invitation_invalid"));
}

TEST_P(Devices, AnAdministratorCannotEnterAnotherAccount) {
  EXPECT_THAT(Invite(bob_, "person: 'cy'"), IsRefused("permission_denied"));
  const std::string kept = Invite(ann_, "person: 'cy'").value();
  ABSL_ASSERT_OK(Redeem(Invite(ann_, "person: ' CY '").value(), "cy-laptop"));
  EXPECT_THAT(Redeem(kept, "ann-spare"), IsRefused("invitation_invalid"));
  EXPECT_THAT(Invite(ann_, "person: 'cy'"), IsRefused("account_exists"));
  EXPECT_THAT(Redeem(Invite(ann_).value(), "cy-laptop", "2"), IsRefused("machine_taken"));
}

TEST_P(Devices, RevokingEndsTheTokenAndItsInvitations) {
  ABSL_ASSERT_OK(Redeem(Invite(bob_).value(), "lost"));
  const std::string issued = Invite(Holder("lost")).value();
  const auto request = Text<api::RevokeDeviceRequest>("device: 'LOST'");
  EXPECT_THAT(Ask<api::Device>(ann_, "devices.revoke", request), IsRefused("device_not_found"));
  ABSL_ASSERT_OK(Ask<api::Device>(bob_, "devices.revoke", request));
  EXPECT_EQ(Holder("lost").account_id, "");
  EXPECT_THAT(Redeem(issued, "thief"), IsRefused("invitation_invalid"));
}

}  // namespace
}  // namespace yoke
