// The command line of yoke-watch and of `yoke watch`.

#ifndef YOKE_WATCH_COMMAND_LINE_H_
#define YOKE_WATCH_COMMAND_LINE_H_

#include <span>
#include <string>

#include "watch/host.h"

namespace yoke::watch {

// Returns the exit code. It takes over the process's signals, so call it before any thread starts.
int Main(std::span<const std::string> args, const Host& host);

// `name` if that finds this very program on PATH, else its full path.
std::string OwnProgram(const std::string& name);

}  // namespace yoke::watch

#endif  // YOKE_WATCH_COMMAND_LINE_H_
