// Between Abseil's times and protobuf's.

#ifndef YOKE_BASE_TIMESTAMP_H_
#define YOKE_BASE_TIMESTAMP_H_

#include <algorithm>

#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/timestamp.pb.h"

namespace yoke {

// Clamped to the years 1970 to 9999, outside which it has no JSON form.
inline google::protobuf::Timestamp ToTimestamp(absl::Time time) {
  const timespec parts =
      absl::ToTimespec(std::clamp(time, absl::UnixEpoch(), absl::FromUnixSeconds(253'402'300'799)));
  google::protobuf::Timestamp timestamp;
  timestamp.set_seconds(parts.tv_sec);
  timestamp.set_nanos(static_cast<int32_t>(parts.tv_nsec));
  return timestamp;
}

inline absl::Time FromTimestamp(const google::protobuf::Timestamp& timestamp) {
  return absl::FromUnixSeconds(timestamp.seconds()) + absl::Nanoseconds(timestamp.nanos());
}

inline google::protobuf::Duration ToDurationMessage(absl::Duration duration) {
  google::protobuf::Duration message;
  message.set_seconds(absl::IDivDuration(duration, absl::Seconds(1), &duration));
  message.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(duration)));
  return message;
}

inline absl::Duration FromDurationMessage(const google::protobuf::Duration& message) {
  return absl::Seconds(message.seconds()) + absl::Nanoseconds(message.nanos());
}

}  // namespace yoke

#endif  // YOKE_BASE_TIMESTAMP_H_
