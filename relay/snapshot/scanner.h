// Takes snapshots of a checkout. It never writes to the checkout or its git folder, takes no lock
// there and runs no hook; it does run the clean filters that `git add` would.

#ifndef YOKE_RELAY_SNAPSHOT_SCANNER_H_
#define YOKE_RELAY_SNAPSHOT_SCANNER_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/git.h"
#include "relay/snapshot/budget.h"
#include "relay/snapshot/snapshot.h"

namespace yoke {

struct ScannerOptions {
  std::string scratch;  // A private folder of ours. Scanners may share it.
  bool watch = false;   // Follow file events, so that a later snapshot looks only at what changed.
  SnapshotBudget budget;
  absl::Duration time_limit = absl::Minutes(2);
  std::function<bool()> cancelled;  // Optional; asked between files.
};

struct TakeOptions {
  // Canonical absolute folders of which nothing is read, stored or named.
  std::vector<std::string> excluded;

  // For a snapshot that comes a little late: a file that changed after this time is given as the
  // snapshot before that had it or, failing one, as the index has it. So is each of `written`
  // (relative paths) that changed since the previous snapshot, whatever its time.
  absl::Time as_of = absl::InfiniteFuture();
  std::vector<std::string> written;

  // From and until. A file that was last written in one of these is given as the index has it.
  std::vector<std::pair<absl::Time, absl::Time>> pauses;
};

// Not thread-safe.
class CheckoutScanner {
 public:
  static absl::StatusOr<std::unique_ptr<CheckoutScanner>> Create(Checkout checkout,
                                                                 ScannerOptions options);
  virtual ~CheckoutScanner() = default;

  // Past the time limit it is `snapshot_timed_out`, and the next call goes on from there.
  virtual absl::StatusOr<CheckoutSnapshot> Take(const TakeOptions& options = {}) = 0;
};

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_SCANNER_H_
