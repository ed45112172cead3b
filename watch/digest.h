// Decides what an agent is told, and when. It does no I/O and reads no clock.

#ifndef YOKE_WATCH_DIGEST_H_
#define YOKE_WATCH_DIGEST_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/time/time.h"
#include "watch/classifier.h"
#include "watch/wrapper.h"

namespace yoke::watch {

class Digest {
 public:
  // In one period. Further urgent and summary lines are counted, and the last of each is shown.
  static constexpr int kMaxLinesAtOnce = 50;
  static constexpr absl::Duration kFirstSilence = absl::Seconds(60);

  // A zero `period` shows every progress line at once. `say` takes the body of a progress line.
  Digest(absl::Duration period, const Wrapper& wrapper, absl::Time start,
         std::function<void(std::string_view)> say);

  void Output(size_t bytes, absl::Time now);
  void Line(LineKind kind, std::string_view line, absl::Time now);

  // Says what has fallen due, and returns when to call again.
  absl::Time Tick(absl::Time now);

  // Says whatever is held back.
  void Flush(absl::Time now);

  int64_t urgent_lines() const { return urgent_.total; }
  uint64_t bytes() const { return bytes_; }
  absl::Time last_output() const { return last_output_; }

 private:
  struct Channel {
    std::string_view label;
    int64_t total = 0;
    int64_t in_period = 0;
    std::string last_withheld;
  };

  absl::Duration period_;
  bool silence_is_normal_;
  bool redraws_;
  absl::flat_hash_set<size_t> shown_;  // Hashes, if it redraws.
  std::function<void(std::string_view)> say_;
  absl::Time start_, period_start_, last_output_, last_progress_;
  absl::Duration next_silence_ = kFirstSilence;
  uint64_t bytes_ = 0;
  std::string progress_;  // The newest line that is not yet shown.
  Channel urgent_ = {"urgent: "};
  Channel summary_ = {"summary: "};
};

}  // namespace yoke::watch

#endif  // YOKE_WATCH_DIGEST_H_
