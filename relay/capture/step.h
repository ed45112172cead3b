// Turns blocks of lines into steps for the store, and sends them in batches.

#ifndef YOKE_RELAY_CAPTURE_STEP_H_
#define YOKE_RELAY_CAPTURE_STEP_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/json_line.h"
#include "relay/capture/line_source.h"
#include "relay/capture/rules.h"
#include "relay/capture/session_builder.h"

namespace yoke {

// Reads the lines of `block` that `filter` lets through into `builder`, counts the others in
// `session`, and returns the runs of lines that are kept.
std::vector<Block> ScanBlock(const Block& block, const TranscriptFormat& format,
                             JsonLineParser& parser, LineFilter& filter, SessionBuilder& builder,
                             capture::Session& session);

// The same bytes in pieces that any request can carry. A line over kPieceBytes shares no piece with
// another, and each of its pieces has at least kBlockBytes.
inline constexpr size_t kPieceBytes = 2 * kBlockBytes;
std::vector<Block> CutIntoPieces(const std::vector<Block>& runs);

// Keeps the order of its steps. Not thread-safe.
class StepQueue {
 public:
  using Send = std::function<absl::Status(capture::Batch)>;

  // With `overlap`, a full batch is sent on another thread while the caller fills the next.
  StepQueue(Send send, bool overlap) : send_(std::move(send)), overlap_(overlap) {}

  // Compresses `runs` into the step's chunks: with `in_background`, while the caller reads on.
  // Sends once enough has gathered.
  absl::Status Push(capture::Append step, std::vector<Block> runs, bool in_background);

  absl::Status Flush();

 private:
  absl::Status Collect(size_t leave);
  absl::Status SendBatch(bool in_background);

  Send send_;
  bool overlap_;
  std::future<absl::Status> sending_;
  std::deque<std::future<capture::Append>> compressing_;
  capture::Batch batch_;
  size_t batch_bytes_ = 0;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_STEP_H_
