// Writing for people. Whatever is written here stays text: see Printable().

#ifndef YOKE_BASE_TERMINAL_H_
#define YOKE_BASE_TERMINAL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace yoke {

enum class Style { kPlain, kBold, kDim, kGood, kWarning, kBad };

struct Cell {
  // NOLINTBEGIN(google-explicit-constructor): a row is written as a list of strings.
  Cell(std::string text, Style style = Style::kPlain) : text(std::move(text)), style(style) {}
  Cell(std::string_view text, Style style = Style::kPlain) : text(text), style(style) {}
  Cell(const char* text, Style style = Style::kPlain) : text(text), style(style) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
  Style style;
};
using Row = std::vector<Cell>;

// Buffers text for one stream, and writes it at Flush() or destruction. It uses colour only on a
// terminal, and not when NO_COLOR is set. Not thread-safe.
class Terminal {
 public:
  explicit Terminal(int fd);
  Terminal() = default;  // Only collects, for text().
  Terminal(const Terminal&) = delete;
  ~Terminal() { Flush(); }

  Terminal& Write(std::string_view text, Style style = Style::kPlain);
  Terminal& Line(std::string_view text = "", Style style = Style::kPlain);

  // Aligned columns, each cell on one line. `header` may be empty.
  Terminal& Table(const std::vector<std::string_view>& header, const std::vector<Row>& rows,
                  std::string_view indent = "");

  // Bytes as they are for a file or a pipe, but still only text for a terminal.
  Terminal& Raw(std::string_view bytes);

  void Flush();

  bool is_terminal() const { return is_terminal_; }
  const std::string& text() const { return buffer_; }

  // The first failure to write, such as a full disk.
  const absl::Status& status() const { return status_; }

 private:
  int fd_ = -1;
  bool is_terminal_ = false;
  bool colour_ = false;
  std::string buffer_;
  absl::Status status_;
};

// Prints the refusal on stderr, unless `status` is OK, and returns ExitCode(status).
int ReportRefusal(const absl::Status& status);

// Asks on stderr and reads the answer. Nothing if stdin is not a terminal.
std::optional<bool> Confirm(std::string_view question);

// "512 B", "3.4 MB".
std::string FormatBytes(uint64_t bytes);

}  // namespace yoke

#endif  // YOKE_BASE_TERMINAL_H_
