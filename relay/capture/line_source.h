// Reads a session file, compressed or not, in blocks of whole lines. Offsets count uncompressed
// bytes.

#ifndef YOKE_RELAY_CAPTURE_LINE_SOURCE_H_
#define YOKE_RELAY_CAPTURE_LINE_SOURCE_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file.h"

struct ZSTD_DCtx_s;

namespace yoke {

inline constexpr size_t kBlockBytes = size_t{4} << 20;

struct Block {
  uint64_t offset = 0;
  // Followed by JsonLineParser::kPadding readable bytes. Empty at the end of the file. It ends in
  // a newline unless it is the file's unterminated last line, which comes in a block of its own.
  std::string_view bytes;
  std::shared_ptr<char> memory;
};

// Takes the first line off `bytes`, with its newline.
inline std::string_view TakeLine(std::string_view& bytes) {
  const size_t end = bytes.find('\n');
  const std::string_view line = bytes.substr(0, end == std::string_view::npos ? end : end + 1);
  bytes.remove_prefix(line.size());
  return line;
}

// Not thread-safe.
class LineSource {
 public:
  // A name that ends in ".zst" is decompressed. A plain file is read no further than `size`.
  static absl::StatusOr<LineSource> Open(const std::string& path, uint64_t size);

  bool compressed() const { return stream_ != nullptr; }

  // The file ends at `offset` at the latest.
  void Limit(uint64_t offset);

  // Up to `size` bytes. In a compressed file, going back means starting again.
  absl::StatusOr<std::string> ReadAt(uint64_t offset, size_t size);

  // Moves to `offset`, or to the end if that comes first.
  absl::Status Seek(uint64_t offset);

  // About kBlockBytes, or more to finish one line.
  absl::StatusOr<Block> Next();

 private:
  LineSource() = default;
  absl::StatusOr<size_t> Read(char* out, size_t size);
  absl::StatusOr<size_t> Inflate(char* out, size_t size);

  std::string path_;
  Fd fd_;
  uint64_t limit_ = 0;
  uint64_t position_ = 0;  // Of the next byte that Read() gives.
  std::string carried_;    // The start of a line, which ends just before `position_`.

  std::shared_ptr<ZSTD_DCtx_s> stream_;
  std::string input_;
  size_t input_used_ = 0;
  uint64_t input_offset_ = 0;
  bool in_frame_ = false;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_LINE_SOURCE_H_
