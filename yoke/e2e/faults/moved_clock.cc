// For LD_PRELOAD: moves the wall clock by as many seconds as the file $MOVED_CLOCK says, now.

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

// NOLINTNEXTLINE(readability-*): the C library's name and parameters.
extern "C" __attribute__((visibility("default"))) int clock_gettime(clockid_t clock,
                                                                    timespec* time) noexcept {
  const int result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  const char* path = std::getenv("MOVED_CLOCK");
  if (result != 0 || clock != CLOCK_REALTIME || path == nullptr) return result;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  char seconds[32] = {};
  if (read(file, seconds, sizeof seconds - 1) > 0)
    time->tv_sec += std::strtol(seconds, nullptr, 10);
  close(file);
  return 0;
}
