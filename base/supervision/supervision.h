// The system calls of a program that stands between another program and its reader.

#ifndef YOKE_BASE_SUPERVISION_SUPERVISION_H_
#define YOKE_BASE_SUPERVISION_SUPERVISION_H_

#include <cstddef>
#include <string_view>

#include "base/file.h"

namespace yoke {

// Puts /dev/null on any of the three standard streams that is closed, so that no file takes its
// number, and makes a broken pipe or a limit on file size an error rather than the end.
void HardenStreams();

// Holds back INT, TERM, HUP and QUIT, unless they were ignored, for the rest of the process's life.
// Create it before any thread.
class StopSignals {
 public:
  StopSignals();

  int fd() const { return fd_.get(); }  // Readable when one is waiting.
  int Take() const;                     // Its number, or 0.

 private:
  Fd fd_;
};

// A mark on a file that lasts until the descriptor closes or its process dies. Unlike with
// LockFile(), looking for one does not take it. False only if another holds it.
bool ClaimFile(const Fd& file);
bool IsFileClaimed(const Fd& file);

// These two do what they can, silently.
void ReserveSpace(const Fd& file, size_t bytes);  // From its start; its size stays.
void GrowPipe(const Fd& pipe, size_t bytes);

// Writes the start of `bytes`, as much as goes without waiting. Returns how much, or -1 on an
// error.
ssize_t WriteSome(int fd, std::string_view bytes);

// From now on, descendants that lose their parent become this process's children.
void AdoptOrphans();

// Collects the group's adopted members that have exited, which would otherwise still count. Its
// leader must have been waited for.
bool ProcessGroupExists(int group);

}  // namespace yoke

#endif  // YOKE_BASE_SUPERVISION_SUPERVISION_H_
