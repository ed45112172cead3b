// Messages in columns.

#ifndef YOKE_ENGINE_CAPTURE_STORED_H_
#define YOKE_ENGINE_CAPTURE_STORED_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "base/refusal.h"
#include "google/protobuf/message_lite.h"

namespace yoke {

// The most that the engine itself ever decompresses at once.
inline constexpr uint64_t kMaxPackedBytes = uint64_t{16} << 20;

inline absl::Status ParseStored(std::string_view bytes, google::protobuf::MessageLite& message) {
  if (message.ParseFromString(bytes)) return absl::OkStatus();
  return Refusal("archive_damaged", "A stored record of a session cannot be read.",
                 "Restore the store from a backup.", absl::StatusCode::kDataLoss);
}

}  // namespace yoke

#endif  // YOKE_ENGINE_CAPTURE_STORED_H_
