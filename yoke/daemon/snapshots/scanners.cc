#include "yoke/daemon/snapshots/scanners.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/memory/release.h"
#include "yoke/client/snapshots/checkout.h"
#include "yoke/daemon/snapshots/idle.h"

namespace yoke {
namespace {

constexpr size_t kMaxScanners = 16;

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
  ABSL_ASSIGN_OR_RETURN(CheckoutSnapshot taken, entry->scanner->Take(options));
  entry->files = taken.files;
  return taken;
}

void Scanners::DropIdle() {
  const std::lock_guard lock(mutex_);
  if (entries_.empty()) return;
  std::vector<std::pair<absl::Time, std::string>> by_use;
  by_use.reserve(entries_.size());
  for (const auto& [root, entry] : entries_) by_use.emplace_back(entry->used, root);
  std::ranges::sort(by_use, std::greater());
  uint64_t kept = 0;
  for (const auto& [used, root] : by_use) {
    const uint64_t files = entries_[root]->files;
    if (KeepsIdleScanner(absl::Now() - used, kept + files)) {
      kept += files;
    } else {
      entries_.erase(root);
    }
  }
  ReleaseFreeMemory();
}

}  // namespace yoke
