// Picks the lines that deserve attention out of a stream of any bytes, in constant memory.

#ifndef YOKE_WATCH_CLASSIFIER_H_
#define YOKE_WATCH_CLASSIFIER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "watch/wrapper.h"

namespace yoke::watch {

enum class LineKind : uint8_t { kOther, kSummary, kUrgent, kProgress };

// A line ends at a newline or a carriage return, and loses its terminal escapes. Not thread-safe.
class Classifier {
 public:
  using Sink = absl::FunctionRef<void(LineKind, std::string_view)>;

  // Of a longer line, the rest may go unread.
  static constexpr size_t kMaxLineBytes = 64 << 10;

  // Unless `all_progress`, each Feed() gives only its last progress line, after the others.
  static absl::StatusOr<Classifier> Create(const Patterns& patterns, bool all_progress);

  Classifier(Classifier&&) noexcept;
  ~Classifier();

  void Feed(std::string_view bytes, Sink sink);
  void Finish(Sink sink);  // Ends a line that had no end.

  // What the patterns make of one plain line.
  LineKind Classify(std::string_view line);

  // The end of the output, oldest first, without blank lines.
  std::vector<std::string_view> LastLines(size_t count) const;

 private:
  struct Matchers;
  explicit Classifier(std::unique_ptr<Matchers> matchers, bool all_progress);

  // `lines` starts and ends with a line end.
  void Scan(std::string_view lines, Sink sink);
  void ReportLastProgress(std::string_view lines, Sink sink);

  std::unique_ptr<Matchers> matchers_;
  bool all_progress_;
  std::string unfinished_ = "\n";  // A line end, and what has come since.
  std::string plain_;
  std::string recent_;
  std::vector<int> matched_;
};

}  // namespace yoke::watch

#endif  // YOKE_WATCH_CLASSIFIER_H_
