#include "base/supervision/supervision.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

namespace yoke {

void HardenStreams() {
  for (int stream = 0; stream < 3; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

StopSignals::StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  fd_ = Fd(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

int StopSignals::Take() const {
  signalfd_siginfo info = {};
  return read(fd(), &info, sizeof info) > 0 ? static_cast<int>(info.ssi_signo) : 0;
}

bool ClaimFile(const Fd& file) {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(file.get(), F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool IsFileClaimed(const Fd& file) {
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  // Where the file system cannot say, the owner is given the benefit of the doubt.
  return fcntl(file.get(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

void ReserveSpace(const Fd& file, size_t bytes) {
  fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes));
}

void GrowPipe(const Fd& pipe, size_t bytes) {
  fcntl(pipe.get(), F_SETPIPE_SZ, static_cast<int>(bytes));
}

ssize_t WriteSome(int fd, std::string_view bytes) {
  pollfd stream = {.fd = fd, .events = POLLOUT};
  if (poll(&stream, 1, 0) <= 0) return 0;
  const ssize_t count = write(fd, bytes.data(), std::min<size_t>(bytes.size(), PIPE_BUF));
  return count < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : count;
}

void AdoptOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

bool ProcessGroupExists(int group) {
  while (waitpid(-group, nullptr, WNOHANG) > 0) continue;
  return kill(-group, 0) == 0;
}

}  // namespace yoke
