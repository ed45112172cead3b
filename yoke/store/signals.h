// Lets a long poll sleep until a transaction, in any process, commits something on its topic.

#ifndef YOKE_STORE_SIGNALS_H_
#define YOKE_STORE_SIGNALS_H_

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/time/time.h"
#include "base/poll.h"
#include "yoke/store/driver.h"

namespace yoke {

// Thread-safe. A wait may also end for no reason, so the caller looks again either way.
class Signals {
 public:
  explicit Signals(SqlDriver& driver) : driver_(driver) {}
  ~Signals();

  // Take this before looking at the store, and pass it to Wait().
  uint64_t Position();

  // Returns when `topic` has been committed since `position`, or at the deadline. False once
  // Interrupt() has been called.
  bool Wait(std::string_view topic, uint64_t position, absl::Time deadline);

  // Ends every wait, now and later.
  void Interrupt();

 private:
  // Topics share slots by hash, which bounds memory however many there are.
  struct Slot {
    uint64_t position = 0;
    std::condition_variable changed;
  };

  Slot& SlotOf(std::string_view topic);
  void Report(std::string_view topic);

  SqlDriver& driver_;
  Event stop_;
  std::mutex mutex_;
  uint64_t position_ = 0;
  bool interrupted_ = false;
  std::vector<Slot> slots_;  // These two are made by the first Wait().
  std::thread listener_;
};

}  // namespace yoke

#endif  // YOKE_STORE_SIGNALS_H_
