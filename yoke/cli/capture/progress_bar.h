#ifndef YOKE_CLI_CAPTURE_PROGRESS_BAR_H_
#define YOKE_CLI_CAPTURE_PROGRESS_BAR_H_

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/terminal.h"

namespace yoke {

// One line on standard error, if that is a terminal, which is wiped at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (percent_ >= 0) Draw("");
  }

  void Show(uint64_t done, uint64_t total) {
    const int percent =
        static_cast<int>(100 * std::min(done, total) / std::max<uint64_t>(total, 1));
    if (!enabled_ || percent == percent_) return;
    percent_ = percent;
    const size_t filled = percent * kWidth / 100;
    Draw(absl::StrCat("Importing [", std::string(filled, '#'), std::string(kWidth - filled, '.'),
                      "] ", percent, "% of ", FormatBytes(total)));
  }

 private:
  static constexpr size_t kWidth = 30;

  static void Draw(std::string_view text) {
    WriteAll(STDERR_FILENO, "stderr", absl::StrCat("\r", text, "\x1b[K")).IgnoreError();
  }

  bool enabled_ = isatty(STDERR_FILENO) != 0;
  int percent_ = -1;
};

}  // namespace yoke

#endif  // YOKE_CLI_CAPTURE_PROGRESS_BAR_H_
