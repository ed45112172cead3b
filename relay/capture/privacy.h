// The folders and times that the user keeps out of capture on this computer.

#ifndef YOKE_RELAY_CAPTURE_PRIVACY_H_
#define YOKE_RELAY_CAPTURE_PRIVACY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace yoke {

struct TimeSpan {
  absl::Time from;
  absl::Time until = absl::InfiniteFuture();

  bool Contains(absl::Time time) const { return from <= time && time < until; }
  bool operator==(const TimeSpan&) const = default;
};

struct Privacy {
  std::vector<TimeSpan> pauses;       // Every pause there has been, oldest first.
  std::vector<std::string> excluded;  // Absolute folders.

  bool IsPaused(absl::Time time) const;

  // Whether `folder` is in an excluded one, as written or with symlinks resolved on either side.
  // It touches the file system only if something is excluded.
  bool IsExcluded(const std::string& folder) const;

  bool Allows(const std::string& folder, absl::Time time) const {
    return !IsPaused(time) && !IsExcluded(folder);
  }
  bool operator==(const Privacy&) const = default;
};

// Capture's own folder in `machine_home`, which is normally ~/.yoke.
std::string CaptureDirectory(const std::string& machine_home);

// Reads one small file; without it nothing is kept out. After an error, send nothing.
absl::StatusOr<Privacy> ReadPrivacy(const std::string& machine_home);

absl::Status WritePrivacy(const std::string& machine_home, const Privacy& privacy);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_PRIVACY_H_
