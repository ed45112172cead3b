// The commands with which an agent should run a wrapper and hear from it.

#ifndef YOKE_WATCH_STREAMING_PAIR_H_
#define YOKE_WATCH_STREAMING_PAIR_H_

#include <string>
#include <string_view>
#include <vector>

#include "watch/capture.h"
#include "watch/host.h"

namespace yoke::watch {

struct Invocation {
  std::vector<std::string> program;
  std::string wrapper;
  std::vector<std::string> options;
  CapturePaths paths;
  std::vector<std::string> args;
};

// Each line is a comment or one whole command for any POSIX shell. Arguments that cannot be pasted,
// such as a newline, are written with C escapes, and the command is given --escaped.
std::string StreamingPair(Invocation invocation, const SessionFacts& session);

// Whether the text is valid UTF-8 with no control character.
bool CanBePasted(std::string_view text);

}  // namespace yoke::watch

#endif  // YOKE_WATCH_STREAMING_PAIR_H_
