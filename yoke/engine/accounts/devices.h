// Invitations and device tokens: how a computer comes to act for an account on a server.

#ifndef YOKE_ENGINE_ACCOUNTS_DEVICES_H_
#define YOKE_ENGINE_ACCOUNTS_DEVICES_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "yoke/api/accounts/accounts.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// Who holds this token. A Caller with no account if nobody does, or the device was revoked.
absl::StatusOr<Caller> Authenticate(Call& call, std::string_view token);

// The same for a device that is known some other way, such as by a browser that it signed in.
absl::StatusOr<Caller> DeviceCaller(Call& call, std::string_view machine_id);

// For whoever holds the store: an invitation for any account, which is created if it is new. The
// first account is the administrator.
absl::StatusOr<api::Invitation> InviteAsOperator(Call& call, std::string_view person);

}  // namespace yoke

#endif  // YOKE_ENGINE_ACCOUNTS_DEVICES_H_
