#include "relay/capture/step.h"

#include <algorithm>
#include <cstdint>
#include <future>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "relay/capture/compression.h"

namespace yoke {
namespace {

constexpr size_t kBatchBytes = size_t{3} << 20;
constexpr int kBatchSteps = 500;
constexpr size_t kBackgroundSteps = 2;

capture::Append WithChunks(capture::Append step, std::vector<Block> runs) {
  for (const Block& run : runs) {
    capture::Chunk& chunk = *step.add_chunks();
    chunk.set_offset(run.offset);
    chunk.set_size(run.bytes.size());
    chunk.set_zstd(Compress(run.bytes));
  }
  runs.clear();
  return step;
}

}  // namespace

std::vector<Block> ScanBlock(const Block& block, const TranscriptFormat& format,
                             JsonLineParser& parser, LineFilter& filter, SessionBuilder& builder,
                             capture::Session& session) {
  std::vector<Block> runs;
  for (std::string_view rest = block.bytes; !rest.empty();) {
    const uint64_t offset = block.offset + (block.bytes.size() - rest.size());
    const std::string_view line = TakeLine(rest);
    const JsonLineParser::Result parsed =
        block.memory != nullptr ? parser.ParsePadded(line) : parser.Parse(line);
    if (filter.active() && filter.Withholds(line, parsed.object, offset, rest)) {
      session.set_withheld_lines(session.withheld_lines() + 1);
      if (session.folder().empty()) builder.SetFolder(format.facts(parsed.object).folder);
      continue;
    }
    builder.Read(parsed, static_cast<int64_t>(offset));
    if (!runs.empty() && runs.back().offset + runs.back().bytes.size() == offset) {
      runs.back().bytes = {runs.back().bytes.data(), runs.back().bytes.size() + line.size()};
    } else {
      runs.push_back({offset, line, block.memory});
    }
  }
  return runs;
}

std::vector<Block> CutIntoPieces(const std::vector<Block>& runs) {
  std::vector<Block> pieces;
  for (const Block& run : runs) {
    size_t begin = 0;
    const auto cut_at = [&](size_t end) {
      if (end == begin) return;
      pieces.push_back({run.offset + begin, run.bytes.substr(begin, end - begin), run.memory});
      begin = end;
    };
    for (std::string_view rest = run.bytes; !rest.empty();) {
      const size_t start = run.bytes.size() - rest.size();
      const size_t size = TakeLine(rest).size();
      if (size <= kPieceBytes) continue;
      cut_at(start);
      const size_t count = (size + kPieceBytes - 1) / kPieceBytes;
      for (size_t i = 1; i <= count; ++i) cut_at(start + size * i / count);
    }
    cut_at(run.bytes.size());
  }
  return pieces;
}

absl::Status StepQueue::Push(capture::Append step, std::vector<Block> runs, bool in_background) {
  compressing_.push_back(std::async(in_background ? std::launch::async : std::launch::deferred,
                                    WithChunks, std::move(step), std::move(runs)));
  if (!in_background) compressing_.back().wait();
  return Collect(in_background ? kBackgroundSteps : 0);
}

absl::Status StepQueue::Flush() {
  ABSL_RETURN_IF_ERROR(Collect(0));
  return SendBatch(/*in_background=*/false);
}

absl::Status StepQueue::Collect(size_t leave) {
  while (compressing_.size() > leave) {
    capture::Append step = compressing_.front().get();
    compressing_.pop_front();
    batch_bytes_ += step.ByteSizeLong();
    *batch_.add_steps() = std::move(step);
    if (batch_bytes_ >= kBatchBytes || batch_.steps_size() >= kBatchSteps) {
      ABSL_RETURN_IF_ERROR(SendBatch(overlap_));
    }
  }
  return absl::OkStatus();
}

absl::Status StepQueue::SendBatch(bool in_background) {
  if (sending_.valid()) ABSL_RETURN_IF_ERROR(sending_.get());
  batch_bytes_ = 0;
  if (batch_.steps().empty()) return absl::OkStatus();
  if (!in_background) return send_(std::exchange(batch_, {}));
  sending_ = std::async(std::launch::async, send_, std::exchange(batch_, {}));
  return absl::OkStatus();
}

}  // namespace yoke
