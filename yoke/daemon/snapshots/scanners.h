// A scanner for each checkout that agents are working in.

#ifndef YOKE_DAEMON_SNAPSHOTS_SCANNERS_H_
#define YOKE_DAEMON_SNAPSHOTS_SCANNERS_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/git.h"
#include "base/poll.h"
#include "relay/snapshot/scanner.h"

namespace yoke {

// Thread-safe.
class Scanners {
 public:
  explicit Scanners(const Event& stopping) : stopping_(stopping) {}

  absl::StatusOr<CheckoutSnapshot> Take(const Checkout& checkout, const TakeOptions& options);

  // Frees the memory and the watches of those that have not been used for a while.
  void DropIdle();

 private:
  struct Entry {
    std::mutex mutex;
    std::unique_ptr<CheckoutScanner> scanner;
    std::string git_dir;
    absl::Time used;
    std::atomic<uint64_t> files = 0;
  };

  std::shared_ptr<Entry> EntryOf(const Checkout& checkout);

  const Event& stopping_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;  // By root.
};

}  // namespace yoke

#endif  // YOKE_DAEMON_SNAPSHOTS_SCANNERS_H_
