#include "watch/digest.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/terminal.h"
#include "watch/progress_line.h"

namespace yoke::watch {
namespace {

constexpr size_t kKeptBytes = 2048;
constexpr size_t kMaxRemembered = 100'000;

}  // namespace

Digest::Digest(absl::Duration period, const Wrapper& wrapper, absl::Time start,
               std::function<void(std::string_view)> say)
    : period_(period),
      silence_is_normal_(wrapper.silence_is_normal),
      redraws_(wrapper.redraws),
      say_(std::move(say)),
      start_(start),
      period_start_(start),
      last_output_(start),
      last_progress_(start) {}

void Digest::Output(size_t bytes, absl::Time now) {
  bytes_ += bytes;
  last_output_ = now;
}

void Digest::Line(LineKind kind, std::string_view line, absl::Time now) {
  if (redraws_) {
    if (shown_.size() == kMaxRemembered) shown_.clear();
    if (!shown_.insert(absl::HashOf(line)).second) return;
  }
  last_progress_ = now;
  next_silence_ = kFirstSilence;
  if (kind == LineKind::kProgress) {
    if (period_ == absl::ZeroDuration()) return say_("progress: " + Excerpt(line));
    progress_ = line.substr(0, kKeptBytes);
    return;
  }
  Channel& channel = kind == LineKind::kUrgent ? urgent_ : summary_;
  ++channel.total;
  if (period_ == absl::ZeroDuration() || ++channel.in_period <= kMaxLinesAtOnce) {
    return say_(absl::StrCat(channel.label, Excerpt(line)));
  }
  channel.last_withheld = line.substr(0, kKeptBytes);
}

void Digest::Flush(absl::Time now) {
  period_start_ = now;
  if (!progress_.empty()) {
    say_(absl::StrCat("digest: ", Excerpt(std::exchange(progress_, "")), " · ",
                      FormatSpan(now - start_), " · ", FormatBytes(bytes_)));
  }
  for (Channel* channel : {&urgent_, &summary_}) {
    const int64_t withheld = std::exchange(channel->in_period, 0) - kMaxLinesAtOnce;
    if (withheld > 1) {
      say_(absl::StrCat(channel->label, "... ", withheld - 1, " more are only in the raw capture"));
    }
    if (withheld > 0) say_(absl::StrCat(channel->label, Excerpt(channel->last_withheld)));
  }
}

absl::Time Digest::Tick(absl::Time now) {
  absl::Time next = absl::InfiniteFuture();
  if (period_ > absl::ZeroDuration()) {
    if (now >= period_start_ + period_) Flush(now);
    next = period_start_ + period_;
  }
  if (silence_is_normal_) return next;
  if (const absl::Duration silence = now - last_progress_; silence >= next_silence_) {
    say_(absl::StrCat(
        "no progress for ", absl::ToInt64Seconds(silence), "s; ",
        bytes_ == 0 ? "no output yet" : "last output " + FormatRelative(last_output_, now)));
    // Each notice wakes the agent, so they thin out.
    next_silence_ = silence + std::min(silence, absl::Minutes(15));
  }
  return std::min(next, last_progress_ + next_silence_);
}

}  // namespace yoke::watch
