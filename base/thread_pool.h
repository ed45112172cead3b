// Threads that are started when work has none, and end after a while without work.

#ifndef YOKE_BASE_THREAD_POOL_H_
#define YOKE_BASE_THREAD_POOL_H_

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "absl/functional/any_invocable.h"

namespace yoke {

// Thread-safe. The destructor finishes all work that was handed in.
class ThreadPool {
 public:
  explicit ThreadPool(int max_threads) : max_threads_(max_threads) {}

  ~ThreadPool() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    work_added_.notify_all();
    thread_ended_.wait(lock, [this] { return threads_ == 0; });
  }

  // Queues the work if all the threads are busy.
  void Run(absl::AnyInvocable<void()> work) {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(work));
    if (std::ssize(queue_) > idle_ && threads_ < max_threads_) {
      ++threads_;
      std::thread(&ThreadPool::Serve, this).detach();
    } else {
      work_added_.notify_one();
    }
  }

 private:
  void Serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_;
      work_added_.wait_for(lock, std::chrono::seconds(30),
                           [this] { return closing_ || !queue_.empty(); });
      --idle_;
      if (queue_.empty()) break;
      absl::AnyInvocable<void()> work = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      work();
      work = nullptr;
      lock.lock();
    }
    --threads_;
    thread_ended_.notify_all();
  }

  const int max_threads_;
  std::mutex mutex_;
  std::condition_variable work_added_, thread_ended_;
  std::deque<absl::AnyInvocable<void()>> queue_;
  int threads_ = 0;
  int idle_ = 0;
  bool closing_ = false;
};

}  // namespace yoke

#endif  // YOKE_BASE_THREAD_POOL_H_
