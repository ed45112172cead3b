// Waiting for descriptors, and waking a thread that does.

#ifndef YOKE_BASE_POLL_H_
#define YOKE_BASE_POLL_H_

#include <poll.h>

#include <initializer_list>
#include <span>

#include "absl/time/time.h"
#include "base/file.h"

namespace yoke {

// poll(2) with a deadline, resumed after signals. False at the deadline.
bool Poll(std::span<pollfd> descriptors, absl::Time deadline);

// Whether any of them became readable or hung up before the deadline. Negative ones are ignored.
bool AwaitReadable(std::initializer_list<int> descriptors, absl::Time deadline);

// A flag that can be waited for beside descriptors. Thread-safe.
class Event {
 public:
  Event();

  void Set() const;  // Safe in a signal handler.
  void Clear() const;
  bool IsSet() const { return Wait(absl::ZeroDuration()); }
  bool Wait(absl::Duration timeout) const;  // Returns whether it is set.
  int fd() const { return fd_.get(); }      // Readable while set.

 private:
  Fd fd_;
};

// Set once this process gets INT, TERM or HUP. The first call installs the handlers.
const Event& ShutdownRequested();

}  // namespace yoke

#endif  // YOKE_BASE_POLL_H_
