#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "base/refusal.h"
#include "relay/capture/compression.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/capture/functions.h"
#include "yoke/engine/capture/stored.h"

namespace yoke::capture_functions {
namespace {

constexpr size_t kPageBytes = size_t{4} << 20;
constexpr int kPageChunks = 1000;
constexpr int64_t kSmallChunk = 256 << 10;
constexpr uint64_t kMaxOffset = std::numeric_limits<int64_t>::max();

absl::Status InsertChunk(Call& call, int64_t key, uint64_t begin, uint64_t size,
                         std::string_view zstd) {
  return call.archive().Exec(
      "INSERT INTO capture_chunks VALUES (?, ?, ?, ?, ?, ?)",
      {call.caller().account_id, key, begin, begin + size, zstd.size(), Blob{zstd}});
}

absl::Status DeleteChunks(Call& call, int64_t key, uint64_t begin, uint64_t end) {
  return call.archive().Exec(
      "DELETE FROM capture_chunks WHERE session_key = ? AND begin_offset >= ? AND begin_offset < ?",
      {key, begin, end});
}

absl::Status JoinChunks(Call& call, int64_t key, int64_t begin, int64_t end) {
  std::string bytes;
  bool intact = true;
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      "SELECT zstd FROM capture_chunks WHERE session_key = ? AND begin_offset >= ? "
      "AND begin_offset < ? ORDER BY begin_offset",
      {key, begin, end}, [&](const SqlRow& row) {
        const absl::StatusOr<std::string> part = Decompress(row.Text(0), kSmallChunk);
        intact &= part.ok();
        if (intact) bytes += *part;
        return absl::OkStatus();
      }));
  // Damage is for a reader to report. It must not stop capture.
  if (!intact || std::ssize(bytes) != end - begin) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(DeleteChunks(call, key, begin, end));
  return InsertChunk(call, key, begin, bytes.size(), Compress(bytes));
}

}  // namespace

absl::Status ReplaceChunks(Call& call, int64_t key, const capture::Append& step) {
  const uint64_t end = std::min(step.end_offset(), kMaxOffset);
  if (step.progress().revision() > 0 && step.begin_offset() < end) {
    ABSL_RETURN_IF_ERROR(DeleteChunks(call, key, step.begin_offset(), end));
  }
  uint64_t free_from = step.begin_offset();
  for (const capture::Chunk& chunk : step.chunks()) {
    if (chunk.offset() < free_from || chunk.offset() >= end || chunk.size() == 0 ||
        chunk.size() > end - chunk.offset()) {
      return Refusal("payload_invalid", "A step's chunks overlap or lie outside its range.",
                     "Upgrade Yoke.", absl::StatusCode::kInvalidArgument);
    }
    free_from = chunk.offset() + chunk.size();
    ABSL_RETURN_IF_ERROR(InsertChunk(call, key, chunk.offset(), chunk.size(), chunk.zstd()));
  }
  return absl::OkStatus();
}

absl::Status PackChunks(Call& call, int64_t key, uint64_t end) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> newest,
      call.archive().Query(
          "SELECT begin_offset, end_offset FROM capture_chunks WHERE "
          "session_key = ? AND begin_offset < ? ORDER BY begin_offset DESC LIMIT 128",
          {key, std::min(end, kMaxOffset)}));
  const auto small = [&](size_t i) { return newest[i].Int(1) - newest[i].Int(0) < kSmallChunk; };
  for (size_t first = 0, next = 1; first < newest.size(); first = next++) {
    if (!small(first)) continue;
    while (next < newest.size() && small(next) && newest[next].Int(1) == newest[next - 1].Int(0) &&
           newest[first].Int(1) - newest[next].Int(0) < 16 * kSmallChunk) {
      ++next;
    }
    if (next - first < 2) continue;
    ABSL_RETURN_IF_ERROR(JoinChunks(call, key, newest[next - 1].Int(0), newest[first].Int(1)));
  }
  return absl::OkStatus();
}

absl::StatusOr<capture::ChunkPage> ReadChunks(Call& call, const api::ReadChunksRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const CapturedSession captured,
                        FindCapturedSession(call, request.session_id()));
  const uint64_t begin = std::min(request.begin_offset(), kMaxOffset);
  ABSL_ASSIGN_OR_RETURN(const int64_t first,
                        call.archive().QueryInt("SELECT MAX(begin_offset) FROM capture_chunks "
                                                "WHERE session_key = ? AND begin_offset <= ?",
                                                {captured.key, begin}));
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> sizes,
      call.archive().Query(
          "SELECT begin_offset, stored_bytes FROM capture_chunks WHERE session_key = ? "
          "AND begin_offset >= ? AND begin_offset < ? AND end_offset > ? ORDER BY begin_offset "
          "LIMIT ?",
          {captured.key, first, std::min(request.end_offset(), kMaxOffset), begin,
           kPageChunks + 1}));
  size_t count = 0;
  for (size_t bytes = 0; count < sizes.size() && count < kPageChunks && bytes < kPageBytes;) {
    bytes += sizes[count++].Int(1);
  }
  capture::ChunkPage page;
  if (count == 0) return page;
  page.set_more(count < sizes.size());
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      "SELECT begin_offset, end_offset, zstd FROM capture_chunks WHERE session_key = ? "
      "AND begin_offset BETWEEN ? AND ? ORDER BY begin_offset",
      {captured.key, sizes[0].Int(0), sizes[count - 1].Int(0)}, [&](const SqlRow& row) {
        capture::Chunk& chunk = *page.add_chunks();
        chunk.set_offset(row.Int(0));
        chunk.set_size(row.Int(1) - row.Int(0));
        chunk.set_zstd(row.Text(2));
        return absl::OkStatus();
      }));
  return page;
}

}  // namespace yoke::capture_functions
