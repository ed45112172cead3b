// The address of a Unix socket at a path of any length. It needs only libc, for yoke-hook's sake.

#ifndef YOKE_BASE_SOCKET_ADDRESS_H_
#define YOKE_BASE_SOCKET_ADDRESS_H_

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdio>

namespace yoke {

// Returns bind or connect's result for the socket `name` in `directory`. An address holds 107
// bytes, so the folder is named through a descriptor.
inline int WithSocketAddress(int (*operation)(int, const sockaddr*, socklen_t), int socket,
                             const char* directory, const char* name) {
  const int folder = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return -1;
  sockaddr_un address = {.sun_family = AF_UNIX};
  std::snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
  const int result = operation(socket, reinterpret_cast<sockaddr*>(&address), sizeof address);
  close(folder);
  return result;
}

}  // namespace yoke

#endif  // YOKE_BASE_SOCKET_ADDRESS_H_
