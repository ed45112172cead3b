#include "yoke/daemon/snapshots/scanners.h"

#include <malloc.h>

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "yoke/client/snapshots/checkout.h"

namespace yoke {
namespace {

constexpr size_t kMaxScanners = 16;
constexpr absl::Duration kIdleTime = absl::Minutes(30);

}  // namespace

std::shared_ptr<Scanners::Entry> Scanners::EntryOf(const Checkout& checkout) {
  const std::lock_guard lock(mutex_);
  if (entries_.size() >= kMaxScanners && !entries_.contains(checkout.root)) {
    entries_.erase(
        std::ranges::min_element(entries_, {}, [](const auto& pair) { return pair.second->used; }));
  }
  std::shared_ptr<Entry>& entry = entries_[checkout.root];
  if (entry == nullptr || entry->git_dir != checkout.git_dir) {
    entry = std::make_shared<Entry>();
    entry->git_dir = checkout.git_dir;
  }
  entry->used = absl::Now();
  return entry;
}

absl::StatusOr<CheckoutSnapshot> Scanners::Take(const Checkout& checkout,
                                                const TakeOptions& options) {
  const std::shared_ptr<Entry> entry = EntryOf(checkout);
  const std::lock_guard lock(entry->mutex);
  if (entry->scanner == nullptr) {
    ABSL_ASSIGN_OR_RETURN(
        entry->scanner,
        CheckoutScanner::Create(checkout, {.scratch = SnapshotScratch(),
                                           .watch = true,
                                           .cancelled = [this] { return stopping_.IsSet(); }}));
  }
  return entry->scanner->Take(options);
}

void Scanners::DropIdle() {
  const std::lock_guard lock(mutex_);
  const absl::Time oldest = absl::Now() - kIdleTime;
  if (std::erase_if(entries_, [&](const auto& pair) { return pair.second->used < oldest; }) > 0) {
    malloc_trim(0);
  }
}

}  // namespace yoke
