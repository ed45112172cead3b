// Capture's view of the store.

#ifndef YOKE_RELAY_CAPTURE_UPLINK_H_
#define YOKE_RELAY_CAPTURE_UPLINK_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "relay/capture/ingest.pb.h"

namespace yoke {

// Capture makes one call at a time, from any thread. A call that fails may still have happened.
class CaptureUplink {
 public:
  virtual ~CaptureUplink() = default;

  virtual absl::StatusOr<capture::Inventory> TakeInventory() = 0;

  // Revision 0 if the store lacks the file.
  virtual absl::StatusOr<capture::Progress> Load(const capture::FileName& name) = 0;

  // One receipt for each step.
  virtual absl::StatusOr<std::vector<capture::Receipt>> Store(capture::Batch batch) = 0;

  // The first few chunks that overlap [begin, end).
  virtual absl::StatusOr<capture::ChunkPage> ReadChunks(const std::string& session_id,
                                                        uint64_t begin, uint64_t end) = 0;

  virtual absl::Status Report(const std::vector<capture::StateReport>& reports) = 0;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_UPLINK_H_
