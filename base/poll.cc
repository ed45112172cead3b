#include "base/poll.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/time/clock.h"

namespace yoke {

bool Poll(std::span<pollfd> descriptors, absl::Time deadline) {
  while (true) {
    const timespec left = absl::ToTimespec(std::max(deadline - absl::Now(), absl::ZeroDuration()));
    const int ready = ppoll(descriptors.data(), descriptors.size(),
                            deadline == absl::InfiniteFuture() ? nullptr : &left, nullptr);
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

bool AwaitReadable(std::initializer_list<int> descriptors, absl::Time deadline) {
  std::vector<pollfd> polled;
  for (const int fd : descriptors) polled.push_back({.fd = fd, .events = POLLIN});
  return Poll(polled, deadline);
}

Event::Event() : fd_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void Event::Set() const { eventfd_write(fd(), 1); }

void Event::Clear() const {
  eventfd_t count = 0;
  eventfd_read(fd(), &count);
}

bool Event::Wait(absl::Duration timeout) const {
  return AwaitReadable({fd()}, absl::Now() + timeout);
}

const Event& ShutdownRequested() {
  static const absl::NoDestructor<Event> event;
  [[maybe_unused]] static const bool installed = [] {
    struct sigaction action = {};
    action.sa_handler = [](int) { event->Set(); };
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
    return true;
  }();
  return *event;
}

}  // namespace yoke
