#include "yoke/store/signals.h"

#include <algorithm>

#include "absl/time/clock.h"

namespace yoke {

Signals::~Signals() {
  Interrupt();
  if (listener_.joinable()) listener_.join();
}

uint64_t Signals::Position() {
  const std::lock_guard lock(mutex_);
  return position_;
}

bool Signals::Wait(std::string_view topic, uint64_t position, absl::Time deadline) {
  std::unique_lock lock(mutex_);
  if (slots_.empty()) {
    slots_ = std::vector<Slot>(4096);
    listener_ = std::thread([this] {
      // While listening fails, waiters look again each second.
      while (!driver_.Listen(stop_, [this](std::string_view name) { Report(name); }).ok() &&
             !stop_.Wait(absl::Seconds(1))) {
        Report("");
      }
    });
  }
  Slot& slot = SlotOf(topic);
  slot.changed.wait_for(lock,
                        absl::ToChronoNanoseconds(std::min(deadline - absl::Now(), absl::Hours(1))),
                        [&] { return interrupted_ || slot.position > position; });
  return !interrupted_;
}

void Signals::Interrupt() {
  {
    const std::lock_guard lock(mutex_);
    interrupted_ = true;
  }
  stop_.Set();
  Report("");
}

Signals::Slot& Signals::SlotOf(std::string_view topic) {
  return slots_[std::hash<std::string_view>()(topic) % slots_.size()];
}

void Signals::Report(std::string_view topic) {
  const std::lock_guard lock(mutex_);
  ++position_;
  for (Slot& slot : topic.empty() ? std::span(slots_) : std::span(&SlotOf(topic), 1)) {
    slot.position = position_;
    slot.changed.notify_all();
  }
}

}  // namespace yoke
