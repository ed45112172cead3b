#ifndef YOKE_RELAY_CAPTURE_MEMORY_UPLINK_H_
#define YOKE_RELAY_CAPTURE_MEMORY_UPLINK_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "relay/capture/discovery.h"
#include "relay/capture/uplink.h"

namespace yoke {

// Keeps the cursors and drops the bytes. While the store is away, the daemon reads on into one of
// these, to see turns start and end.
class MemoryUplink : public CaptureUplink {
 public:
  absl::StatusOr<capture::Inventory> TakeInventory() override {
    capture::Inventory inventory;
    for (const auto& [key, progress] : files_) *inventory.add_files() = progress;
    return inventory;
  }

  absl::StatusOr<capture::Progress> Load(const capture::FileName& name) override {
    return files_[KeyOf(name)];
  }

  absl::StatusOr<std::vector<capture::Receipt>> Store(capture::Batch batch) override {
    for (const capture::Append& step : batch.steps()) {
      capture::Progress& progress = files_[KeyOf(step.progress().name())];
      capture::Turn last = step.restart() ? capture::Turn() : progress.last_turn();
      progress = step.progress();
      progress.set_revision(progress.revision() + 1);
      *progress.mutable_last_turn() = step.turns().empty() ? last : *step.turns().rbegin();
    }
    return std::vector<capture::Receipt>(batch.steps_size());
  }

  absl::StatusOr<capture::ChunkPage> ReadChunks(const std::string&, uint64_t, uint64_t) override {
    return capture::ChunkPage();
  }

  absl::Status Report(const std::vector<capture::StateReport>&) override {
    return absl::OkStatus();
  }

 private:
  absl::flat_hash_map<FileKey, capture::Progress> files_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_MEMORY_UPLINK_H_
