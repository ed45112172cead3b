// yoke-hook: what agents run on every event. It starts as fast as a program can, so it uses libc
// alone and leaves all thinking to the daemon. Whatever goes wrong, it exits 0.

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "base/socket_address.h"
#include "yoke/daemon/protocol.h"
#include "yoke/hook/protocol.h"

namespace yoke {
namespace {

constexpr char kUsage[] =
    "usage: yoke-hook EVENT [AGENT [project|user|worker [ORIGIN]]] <PAYLOAD\n"
    "Agents run this through the hooks that `yoke onboard` installs.\n";

// Lives until the process ends.
struct Buffer {
  char* data = nullptr;
  size_t size = 0;
  size_t capacity = 0;

  void Reserve(size_t more) {
    if (capacity - size >= more) return;
    capacity = 2 * (size + more);
    void* const grown = std::realloc(data, capacity);
    if (grown == nullptr) _exit(0);
    data = static_cast<char*>(grown);
  }

  void Append(const char* bytes, size_t count) {
    Reserve(count);
    std::memcpy(data + size, bytes, count);
    size += count;
  }

  void AppendField(const char* text) {
    if (text == nullptr) text = "";
    Append(text, std::strlen(text) + 1);
  }

  bool ReadToEnd(int fd) {
    while (true) {
      Reserve(16384);
      const ssize_t count = read(fd, data + size, capacity - size);
      if (count == 0) return true;
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) size += count;
    }
  }

  bool WriteFrom(size_t offset, int fd) const {
    while (offset < size) {
      const ssize_t count = write(fd, data + offset, size - offset);
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) offset += count;
    }
    return true;
  }
};

int ConnectToDaemon() {
  const char* const moved = std::getenv("YOKE_MACHINE_HOME");
  const char* const home = std::getenv("HOME");
  char folder[PATH_MAX];
  if (moved != nullptr && *moved != '\0') {
    std::snprintf(folder, sizeof folder, "%s", moved);
  } else if (home != nullptr) {
    std::snprintf(folder, sizeof folder, "%s/.yoke", home);
  } else {
    return -1;
  }
  const int daemon = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const timeval patience = {.tv_sec = kHookPatienceSeconds};
  setsockopt(daemon, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  setsockopt(daemon, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  return WithSocketAddress(connect, daemon, folder, kRelaySocket) == 0 ? daemon : -1;
}

// Exits if the daemon answers. If not, standard input holds the payload again.
void Forward(int daemon, int argc, char** argv) {
  Buffer request;
  request.Append(kHookRequestLine, sizeof kHookRequestLine - 1);
  char deadline[24];
  std::snprintf(deadline, sizeof deadline, "%ld", std::time(nullptr) + kHookPatienceSeconds);
  request.AppendField(deadline);
  for (int i = 1; i <= kHookArguments; ++i) request.AppendField(i < argc ? argv[i] : "");
  for (const char* name : kHookVariables) request.AppendField(std::getenv(name));
  const size_t payload = request.size;
  request.ReadToEnd(STDIN_FILENO);

  Buffer reply;
  if (request.WriteFrom(0, daemon) && shutdown(daemon, SHUT_WR) == 0 && reply.ReadToEnd(daemon) &&
      reply.size > 0 && reply.data[0] == kReplyOk) {
    reply.WriteFrom(1, STDOUT_FILENO);
    _exit(0);
  }
  const int copy = memfd_create("payload", MFD_CLOEXEC);
  request.WriteFrom(payload, copy);
  lseek(copy, 0, SEEK_SET);
  dup2(copy, STDIN_FILENO);
  std::free(request.data);
  std::free(reply.data);
}

// Becomes `yoke hook evaluate ARGS`, from the folder that this program is really in.
void EvaluateWithoutDaemon(int argc, char** argv) {
  char path[PATH_MAX] = {};
  if (readlink("/proc/self/exe", path, sizeof path - sizeof "yoke") < 0) return;
  std::memcpy(std::strrchr(path, '/') + 1, "yoke", sizeof "yoke");
  const char* words[3 + kHookArguments + 1] = {path, "hook", "evaluate"};
  for (int i = 1; i < argc && i <= kHookArguments; ++i) words[2 + i] = argv[i];
  execv(path, const_cast<char**>(words));
}

}  // namespace
}  // namespace yoke

int main(int argc, char** argv) {
  if (argc < 2 || argv[1][0] == '-') {
    std::fputs(yoke::kUsage, stdout);
    return 0;
  }
  std::signal(SIGPIPE, SIG_IGN);
  if (const int daemon = yoke::ConnectToDaemon(); daemon >= 0) yoke::Forward(daemon, argc, argv);
  yoke::EvaluateWithoutDaemon(argc, argv);
  return 0;
}
