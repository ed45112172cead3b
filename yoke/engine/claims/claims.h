// Who holds an item or a project's steering seat. The database allows one live claim on each. A
// claim never times out. These functions trust that the caller is a member of the project.

#ifndef YOKE_ENGINE_CLAIMS_CLAIMS_H_
#define YOKE_ENGINE_CLAIMS_CLAIMS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/registry.h"  // IWYU pragma: export
#include "yoke/api/claims/claims.pb.h"
#include "yoke/api/sessions/sessions.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

inline constexpr std::string_view kSteeringSeat = "steering";  // Any other target is an item's ref.

// Runs in the transaction that gave a target a new holder.
struct ClaimObserver {
  absl::Status (*acquired)(Call&, const api::Claim&);
};

absl::StatusOr<std::optional<api::Claim>> LiveClaim(Call& call, std::string_view project_id,
                                                    std::string_view target);

// Live claims, oldest first. An empty `session_id` gives those that the person holds.
absl::StatusOr<std::vector<api::Claim>> ClaimsOfProject(Call& call, std::string_view project_id);
absl::StatusOr<std::vector<api::Claim>> ClaimsOfSession(Call& call, std::string_view account_id,
                                                        std::string_view session_id);

// For the calling session or person. A session that holds it already gets its claim again; anyone
// else is refused with `already_claimed`, which names the holder.
absl::StatusOr<api::Claim> AcquireClaim(Call& call, std::string_view project_id,
                                        std::string_view target, const api::ClaimTerms& terms);

// Ends a live claim, with no check of the caller. `how` is its release_reason.
absl::Status ReleaseClaim(Call& call, api::Claim& claim, std::string_view how,
                          std::string_view reason);

// Hands every claim of `from` to `successor`, on record, with no moment in which one is free. Mail
// that was sent to those items or seats and not yet delivered follows. No check of the caller.
absl::Status MoveClaims(Call& call, const api::Session& from, const api::Session& successor,
                        std::string_view reason);

absl::StatusOr<bool> CallerHolds(Call& call, const api::Claim& claim);
absl::StatusOr<bool> CallerSteers(Call& call, std::string_view project_id);

// Refuses with `already_claimed` unless the caller is the holder, holds the project's seat, or is a
// person who owns the claim or administers the universe.
absl::Status CheckAuthorityOver(Call& call, const api::Claim& claim);

// As the function claims.work.list, for the seats or for the items.
absl::StatusOr<api::ClaimPage> ListClaims(Call& call, const api::ListClaimsRequest& request,
                                          bool seats);

}  // namespace yoke

#endif  // YOKE_ENGINE_CLAIMS_CLAIMS_H_
