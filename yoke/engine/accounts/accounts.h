// People, and what they let each other do.

#ifndef YOKE_ENGINE_ACCOUNTS_ACCOUNTS_H_
#define YOKE_ENGINE_ACCOUNTS_ACCOUNTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "yoke/engine/call.h"

namespace yoke {

// Returns the new account's id.
absl::StatusOr<std::string> CreateAccount(Call& call, std::string_view name, bool administrator);

// The id of the first account, which is the one that a local connection acts as. Empty if none.
absl::StatusOr<std::string> OwnerAccount(Call& call);

// An account's id by its name, in any letter case. Refuses with `account_not_found`.
absl::StatusOr<std::string> FindAccount(Call& call, std::string_view name);

// Empty if there is no such account.
absl::StatusOr<std::string> AccountName(Call& call, std::string_view account_id);

// Whether the caller may launch on, message or wake sessions on a machine of `owner_id`: it is the
// caller's own, or its owner granted that.
absl::StatusOr<bool> MayUseMachine(Call& call, std::string_view owner_id,
                                   std::string_view machine_id);

// The ids of other people's machines that the caller was granted.
absl::StatusOr<std::vector<std::string>> GrantedMachines(Call& call);

}  // namespace yoke

#endif  // YOKE_ENGINE_ACCOUNTS_ACCOUNTS_H_
