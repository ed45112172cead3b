#ifndef YOKE_SERVER_RATE_LIMITER_H_
#define YOKE_SERVER_RATE_LIMITER_H_

#include <algorithm>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"

namespace yoke {

// Allows each key `per_second` requests, and ten seconds' worth at once. Thread-safe.
class RateLimiter {
 public:
  explicit RateLimiter(int per_second) : spacing_(absl::Seconds(1) / per_second) {}

  bool Allow(std::string_view key, absl::Time now) {
    constexpr absl::Duration kBurst = absl::Seconds(10);
    const std::lock_guard lock(mutex_);
    if (absl::AbsDuration(now - pruned_) > kBurst) {
      // Also those in the future, after the clock was set back.
      absl::erase_if(paid_until_, [&](const auto& entry) {
        return entry.second < now || entry.second > now + 2 * kBurst;
      });
      pruned_ = now;
    }
    absl::Time& paid_until = paid_until_[key];
    if (paid_until + spacing_ > now + kBurst) return false;
    paid_until = std::max(paid_until, now) + spacing_;
    return true;
  }

 private:
  const absl::Duration spacing_;
  std::mutex mutex_;
  absl::Time pruned_;
  absl::flat_hash_map<std::string, absl::Time> paid_until_;
};

}  // namespace yoke

#endif  // YOKE_SERVER_RATE_LIMITER_H_
