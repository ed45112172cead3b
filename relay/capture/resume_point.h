// Decides whether a file still begins with what was captured of it.

#ifndef YOKE_RELAY_CAPTURE_RESUME_POINT_H_
#define YOKE_RELAY_CAPTURE_RESUME_POINT_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "relay/capture/content_check.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/line_source.h"

namespace yoke {

// Up to this size all captured bytes are compared. Beyond it, a file that only grew is compared at
// its start and where capture stopped, so that following it costs the same at any size.
inline constexpr uint64_t kAlwaysComparedBytes = uint64_t{2} << 20;

struct ResumePoint {
  enum class Verdict {
    kContinues,
    kRewritten,
    kLesserCopy,  // Emptied, or a shorter copy in another place: the store has the better one.
  };

  Verdict verdict;
  ContentChecker checker;  // Where reading goes on.
};

absl::StatusOr<ResumePoint> FindResumePoint(const capture::Progress& progress,
                                            const capture::FileStamp& now, LineSource& source);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_RESUME_POINT_H_
