// The two files of one run, and its standard output. Once open, a failure to write any of them
// neither stops the others nor holds up the child.

#ifndef YOKE_WATCH_CAPTURE_H_
#define YOKE_WATCH_CAPTURE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file.h"

namespace yoke::watch {

struct CapturePaths {
  std::string raw;
  std::string progress;
};

// Holds how many bytes of the progress file a tail has delivered.
inline std::string CursorPath(const std::string& progress) { return progress + ".cursor"; }

class Capture {
 public:
  // Empties both files, unless another run is writing either: that is `capture_in_use`.
  static absl::StatusOr<Capture> Open(std::string wrapper, CapturePaths paths);

  const CapturePaths& paths() const { return paths_; }

  void WriteRaw(std::string_view bytes);
  void Say(std::string_view body);

  // Writes what it can of the lines that are waiting.
  void Flush();
  bool stdout_is_behind() const { return !to_stdout_.empty(); }

  // Tells tails that the run is over, while standard output may still be catching up.
  void CloseFiles();

 private:
  Capture() = default;

  std::string wrapper_;
  CapturePaths paths_;
  Fd raw_, progress_;
  bool raw_failed_ = false;
  bool stdout_failed_ = false;
  std::string to_progress_, to_stdout_;
};

}  // namespace yoke::watch

#endif  // YOKE_WATCH_CAPTURE_H_
