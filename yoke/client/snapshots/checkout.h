// Taking snapshots of this computer's checkouts, within what the user keeps out of capture.

#ifndef YOKE_CLIENT_SNAPSHOTS_CHECKOUT_H_
#define YOKE_CLIENT_SNAPSHOTS_CHECKOUT_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/git.h"
#include "relay/snapshot/scanner.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// Takes and stores a snapshot now. It needs neither `yield login` nor the daemon, but a daemon that
// runs does the work, since it may know already what has changed; so `client` must be that of
// `request.connection`. Refuses with `not_a_repository` or `capture_withheld`.
absl::StatusOr<api::Snapshot> TakeSnapshot(Client& client, const api::TakeSnapshotRequest& request);

// Waits a few seconds at most for the snapshots that the daemon is working on.
void AwaitSnapshots();

// The rest is what the daemon shares with the above.

inline constexpr std::string_view kSnapshotService = "snapshots";

std::string SnapshotScratch();

absl::StatusOr<Checkout> CheckoutToSnapshot(const std::string& directory);

// With the excluded folders; `capture_withheld` if `directory` is in one, or capture is paused.
absl::StatusOr<TakeOptions> PermittedSnapshot(const Checkout& checkout,
                                              const std::string& directory);

api::Snapshot DescribeSnapshot(const CheckoutSnapshot& taken, const Checkout& checkout,
                               const std::string& project);

absl::StatusOr<api::Snapshot> StoreRequestedSnapshot(Client& client,
                                                     const api::TakeSnapshotRequest& request,
                                                     const CheckoutSnapshot& taken,
                                                     const Checkout& checkout,
                                                     const std::string& project);

}  // namespace yoke

#endif  // YOKE_CLIENT_SNAPSHOTS_CHECKOUT_H_
