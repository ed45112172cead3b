// Single zstd frames. Thread-safe.

#ifndef YOKE_RELAY_CAPTURE_COMPRESSION_H_
#define YOKE_RELAY_CAPTURE_COMPRESSION_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace yoke {

std::string Compress(std::string_view bytes);

// Refuses with `archive_damaged` what is not one intact frame of at most `max_bytes`.
absl::StatusOr<std::string> Decompress(std::string_view frame, uint64_t max_bytes);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_COMPRESSION_H_
