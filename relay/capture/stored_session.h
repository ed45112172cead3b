// Working from a session's stored bytes, which need not exist as a file anywhere.

#ifndef YOKE_RELAY_CAPTURE_STORED_SESSION_H_
#define YOKE_RELAY_CAPTURE_STORED_SESSION_H_

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "relay/capture/capture.pb.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/line_source.h"
#include "relay/capture/rules.h"
#include "relay/capture/uplink.h"

namespace yoke {

struct ByteRange {
  uint64_t begin = 0;
  uint64_t end = std::numeric_limits<int64_t>::max();
};

// Gives the stored lines that begin in `range`, in order, a few megabytes at a time, with the
// offset of the first. Only the chunks that hold them are fetched. It stops at the first error,
// also one from `visit`.
absl::Status ReadStoredLines(CaptureUplink& store, const std::string& session_id, ByteRange range,
                             absl::FunctionRef<absl::Status(uint64_t, std::string_view)> visit);

// The same lines as user, assistant and tool entries. `turns` need only their numbers and offsets.
absl::Status ReadStoredEntries(CaptureUplink& store, const capture::Session& session,
                               std::span<const capture::Turn> turns, ByteRange range,
                               absl::FunctionRef<absl::Status(capture::Entry&)> visit);

// The lines of turn `number`. Empty if there is none.
ByteRange RangeOfTurn(std::span<const capture::Turn> turns, int number);

// Derives a stale file's session, turns and usage again, and cuts out the lines that `rules` say
// are forgotten. `send` is given each step in order. Cut short, it leaves the file stale.
absl::Status RebuildSession(
    CaptureUplink& store, const capture::Progress& stale, const CaptureRules& rules,
    absl::FunctionRef<absl::Status(capture::Append, std::vector<Block>)> send);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_STORED_SESSION_H_
