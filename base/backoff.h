// Growing, jittered pauses between attempts, so that a fleet does not retry in step.

#ifndef YOKE_BASE_BACKOFF_H_
#define YOKE_BASE_BACKOFF_H_

#include <algorithm>
#include <random>

#include "absl/time/time.h"

namespace yoke {

class Backoff {
 public:
  explicit Backoff(absl::Duration first = absl::Milliseconds(200),
                   absl::Duration longest = absl::Seconds(30))
      : first_(first), longest_(longest), next_(first) {}

  // Between half and all of a ceiling that doubles with each call.
  absl::Duration Next() {
    std::random_device random;
    const absl::Duration pause = next_ * std::uniform_real_distribution(0.5, 1.0)(random);
    next_ = std::min(next_ * 2, longest_);
    return pause;
  }

  void Reset() { next_ = first_; }

 private:
  absl::Duration first_, longest_, next_;
};

}  // namespace yoke

#endif  // YOKE_BASE_BACKOFF_H_
