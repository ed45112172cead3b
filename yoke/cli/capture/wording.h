// Phrases that several of capture's commands print.

#ifndef YOKE_CLI_CAPTURE_WORDING_H_
#define YOKE_CLI_CAPTURE_WORDING_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/timestamp.h"
#include "relay/capture/privacy.h"
#include "yoke/api/capture/capture.pb.h"

namespace yoke {

// "1 session", "2 sessions".
inline std::string CountOf(int64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

inline api::CapturePrivacy DescribePrivacy(const Privacy& privacy) {
  api::CapturePrivacy message;
  message.set_paused(!privacy.pauses.empty() && privacy.pauses.back().until > absl::Now());
  if (message.paused() && privacy.pauses.back().until != absl::InfiniteFuture()) {
    *message.mutable_paused_until() = ToTimestamp(privacy.pauses.back().until);
  }
  message.mutable_excluded()->Assign(privacy.excluded.begin(), privacy.excluded.end());
  return message;
}

inline std::string DescribePause(const api::CapturePrivacy& privacy) {
  if (!privacy.has_paused_until()) return "paused until you run: yield resume";
  return absl::StrCat("paused; resumes ",
                      FormatRelative(FromTimestamp(privacy.paused_until()), absl::Now()),
                      ", or with: yield resume");
}

}  // namespace yoke

#endif  // YOKE_CLI_CAPTURE_WORDING_H_
