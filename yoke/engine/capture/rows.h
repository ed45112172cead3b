// Writing and erasing the rows of one session.

#ifndef YOKE_ENGINE_CAPTURE_ROWS_H_
#define YOKE_ENGINE_CAPTURE_ROWS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "relay/capture/ingest.pb.h"
#include "yoke/engine/call.h"
#include "yoke/engine/capture/archive.h"

namespace yoke {

struct SessionRow {
  int64_t key = 0;
  capture::Progress progress;  // Without its last turn.
  int64_t reported_ms = 0;     // When something other than the transcript last told its state.
};

// The first of the caller's rows that meets the condition.
absl::StatusOr<std::optional<SessionRow>> FindSessionRow(Call& call, std::string_view condition,
                                                         SqlArgs args);
absl::StatusOr<std::optional<SessionRow>> FindFileRow(Call& call, const capture::FileName& name);

absl::Status SaveSessionRow(Call& call, const SessionRow& row);

// Their numbers must be free.
absl::Status InsertTurns(Call& call, int64_t key, std::span<const capture::Turn> turns);
absl::Status DeleteTurns(Call& call, int64_t key, int first, int last);

// Deletes the rows, and tells the observers.
absl::Status Erase(Call& call, const Erasure& erasure);

absl::Status AnnounceChanges(Call& call, std::span<const SessionChange> changes);

// The number of things that the caller has forgotten.
absl::StatusOr<int64_t> RulesVersion(Call& call);

}  // namespace yoke

#endif  // YOKE_ENGINE_CAPTURE_ROWS_H_
