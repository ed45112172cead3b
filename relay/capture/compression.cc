#include "relay/capture/compression.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "absl/strings/resize_and_overwrite.h"
#include "base/refusal.h"
#include "zstd.h"

namespace yoke {

std::string Compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame;
  absl::StringResizeAndOverwrite(
      frame, ZSTD_compressBound(bytes.size()), [&](char* out, size_t room) {
        const size_t size = ZSTD_compress2(context.get(), out, room, bytes.data(), bytes.size());
        CHECK(!ZSTD_isError(size)) << ZSTD_getErrorName(size);
        return size;
      });
  frame.shrink_to_fit();
  return frame;
}

absl::StatusOr<std::string> Decompress(std::string_view frame, uint64_t max_bytes) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  std::string bytes;
  bool intact = false;
  if (size <= max_bytes && size < ZSTD_CONTENTSIZE_ERROR) {
    absl::StringResizeAndOverwrite(bytes, size, [&](char* out, size_t room) {
      intact = ZSTD_decompressDCtx(context.get(), out, room, frame.data(), frame.size()) == size;
      return intact ? room : 0;
    });
  }
  if (intact) return bytes;
  return Refusal("archive_damaged", "Stored bytes of a session fail their checksum.",
                 "Restore the store from a backup.", absl::StatusCode::kDataLoss);
}

}  // namespace yoke
