// Keeping what was written during a pause, or before `login --new-only`, out of capture for good.
//
// A pause begins by marking where every file stands. When it is over, one sweep fingerprints the
// lines that came after the marks, so that they are known wherever they turn up again.

#ifndef YOKE_RELAY_CAPTURE_PAUSE_H_
#define YOKE_RELAY_CAPTURE_PAUSE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "relay/capture/discovery.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/line_source.h"
#include "relay/capture/privacy.h"

namespace yoke {

// Changes the settings under a lock, and returns the new ones.
absl::StatusOr<Privacy> EditPrivacy(const std::string& machine_home,
                                    absl::FunctionRef<absl::Status(Privacy&)> edit);

// Begins a pause, or moves the end of the running one.
absl::StatusOr<Privacy> PauseCapture(const std::string& machine_home,
                                     const std::vector<AgentHome>& homes, absl::Duration length);

// Ends the running pause, if there is one.
absl::StatusOr<Privacy> ResumeCapture(const std::string& machine_home,
                                      const std::vector<AgentHome>& homes);

// The fingerprints of every pause that ended by `now`, after sweeping the last if need be.
absl::StatusOr<capture::Withheld> SweepPauses(const std::string& machine_home,
                                              const std::vector<AgentHome>& homes, absl::Time now);

// Marks all that the files hold now as history to leave out, or drops those marks.
absl::Status SkipHistory(const std::string& machine_home, const std::vector<AgentHome>& homes);
absl::Status StopSkippingHistory(const std::string& machine_home);

// Empty, with time 0, if there are none.
absl::StatusOr<capture::Marks> ReadPauseMarks(const std::string& machine_home);
absl::StatusOr<capture::Marks> ReadHistoryMarks(const std::string& machine_home);

// The offset of `mark` in `source`, or nothing if the file has been rewritten since.
absl::StatusOr<std::optional<uint64_t>> LocateMark(const capture::Marks::Mark& mark,
                                                   LineSource& source);

// The fingerprint of a line's own bytes.
uint64_t LineFingerprint(std::string_view line);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_PAUSE_H_
