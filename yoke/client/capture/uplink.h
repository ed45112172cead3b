#ifndef YOKE_CLIENT_CAPTURE_UPLINK_H_
#define YOKE_CLIENT_CAPTURE_UPLINK_H_

#include <cstdint>
#include <string>
#include <vector>

#include "relay/capture/uplink.h"
#include "yoke/client/client.h"

namespace yoke {

// Capture's store, over any connection. Also what ReadStoredEntries() reads through.
class ClientUplink : public CaptureUplink {
 public:
  explicit ClientUplink(Client& client) : client_(client) {}

  absl::StatusOr<capture::Inventory> TakeInventory() override;
  absl::StatusOr<capture::Progress> Load(const capture::FileName& name) override;
  absl::StatusOr<std::vector<capture::Receipt>> Store(capture::Batch batch) override;
  absl::StatusOr<capture::ChunkPage> ReadChunks(const std::string& session_id, uint64_t begin,
                                                uint64_t end) override;
  absl::Status Report(const std::vector<capture::StateReport>& reports) override;

  // Tells `yield devices` of this computer, and whether its daemon follows the files.
  absl::Status CheckIn(const Config& config, bool following);

 private:
  Client& client_;
};

}  // namespace yoke

#endif  // YOKE_CLIENT_CAPTURE_UPLINK_H_
