#include "relay/capture/line_source.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "relay/capture/json_line.h"
#include "zstd.h"

namespace yoke {

absl::StatusOr<LineSource> LineSource::Open(const std::string& path, uint64_t size) {
  LineSource source;
  source.path_ = path;
  source.limit_ = size;
  ABSL_ASSIGN_OR_RETURN(source.fd_, OpenFile(path, O_RDONLY | O_NONBLOCK));
  if (path.ends_with(".zst")) {
    source.stream_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
    source.limit_ = std::numeric_limits<uint64_t>::max();
  }
  return source;
}

void LineSource::Limit(uint64_t offset) { limit_ = std::min(limit_, offset); }

absl::StatusOr<std::string> LineSource::ReadAt(uint64_t offset, size_t size) {
  ABSL_RETURN_IF_ERROR(Seek(offset));
  std::string bytes(size, '\0');
  ABSL_ASSIGN_OR_RETURN(size, Read(bytes.data(), size));
  bytes.resize(size);
  return bytes;
}

absl::Status LineSource::Seek(uint64_t offset) {
  carried_.clear();
  if (!compressed()) {
    position_ = std::min(offset, limit_);
    return absl::OkStatus();
  }
  if (offset < position_) {
    ZSTD_DCtx_reset(stream_.get(), ZSTD_reset_session_only);
    input_.clear();
    position_ = input_offset_ = input_used_ = 0;
    in_frame_ = false;
  }
  std::string skipped(std::min<uint64_t>(offset - position_, ZSTD_DStreamOutSize()), '\0');
  while (position_ < offset) {
    const size_t wanted = std::min<uint64_t>(offset - position_, skipped.size());
    ABSL_ASSIGN_OR_RETURN(const size_t size, Read(skipped.data(), wanted));
    if (size == 0) break;
  }
  return absl::OkStatus();
}

absl::StatusOr<Block> LineSource::Next() {
  Block block = {.offset = position_ - carried_.size()};
  // realloc() grows a large block without copying it, so a long line is in memory once.
  std::unique_ptr<char, decltype(&std::free)> memory(nullptr, std::free);
  size_t size = carried_.size();
  size_t whole = 0;
  while (whole == 0) {
    const size_t wanted = std::min<uint64_t>(kBlockBytes, limit_ - std::min(limit_, position_));
    void* const grown = std::realloc(memory.get(), size + wanted + JsonLineParser::kPadding);
    if (grown == nullptr) return SystemError(ENOMEM, "read", path_);
    if (memory.release() == nullptr) std::memcpy(grown, carried_.data(), carried_.size());
    memory.reset(static_cast<char*>(grown));
    ABSL_ASSIGN_OR_RETURN(const size_t count, Read(memory.get() + size, wanted));
    const size_t newline = std::string_view(memory.get() + size, count).rfind('\n');
    if (newline != std::string_view::npos) whole = size + newline + 1;
    size += count;
    if (count == 0) break;
  }
  if (whole == 0) whole = size;
  std::memset(memory.get() + size, 0, JsonLineParser::kPadding);
  carried_.assign(memory.get() + whole, size - whole);
  block.bytes = std::string_view(memory.get(), whole);
  block.memory = std::move(memory);
  return block;
}

absl::StatusOr<size_t> LineSource::Read(char* out, size_t size) {
  size = std::min<uint64_t>(size, limit_ - std::min(limit_, position_));
  size_t done = 0;
  if (compressed()) {
    ABSL_ASSIGN_OR_RETURN(done, Inflate(out, size));
  }
  while (!compressed() && done < size) {
    const ssize_t count =
        pread(fd_.get(), out + done, size - done, static_cast<off_t>(position_ + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return SystemError(errno, "read", path_);
    done += std::max<ssize_t>(count, 0);
  }
  position_ += done;
  return done;
}

absl::StatusOr<size_t> LineSource::Inflate(char* out, size_t size) {
  ZSTD_outBuffer output = {out, size, 0};
  while (output.pos < size) {
    if (input_used_ == input_.size()) {
      ABSL_ASSIGN_OR_RETURN(input_,
                            yoke::ReadAt(fd_.get(), path_, input_offset_, ZSTD_DStreamInSize()));
      input_offset_ += input_.size();
      input_used_ = 0;
      if (input_.empty() && !in_frame_) break;
    }
    ZSTD_inBuffer input = {input_.data(), input_.size(), input_used_};
    const size_t before = output.pos;
    const size_t result = ZSTD_decompressStream(stream_.get(), &output, &input);
    input_used_ = input.pos;
    in_frame_ = result != 0;
    if (ZSTD_isError(result) || (input_.empty() && in_frame_ && output.pos == before)) {
      // What came before the damage is given first; the next read meets it again.
      if (output.pos > 0 && !ZSTD_isError(result)) break;
      return Refusal("session_file_damaged", absl::StrCat(path_, " is not a whole zstd file."),
                     "Restore it from a backup, or remove it.");
    }
  }
  return output.pos;
}

}  // namespace yoke
