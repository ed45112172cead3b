#include "base/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {

Terminal::Terminal(int fd)
    : fd_(fd),
      is_terminal_(isatty(fd) != 0),
      colour_(is_terminal_ && GetEnv("NO_COLOR").empty() && GetEnv("TERM") != "dumb") {}

Terminal& Terminal::Write(std::string_view text, Style style) {
  static constexpr std::string_view kCodes[] = {"", "1", "2", "32", "33", "31"};
  if (colour_ && style != Style::kPlain) {
    absl::StrAppend(&buffer_, "\x1b[", kCodes[static_cast<int>(style)], "m", Printable(text),
                    "\x1b[0m");
  } else {
    buffer_ += Printable(text);
  }
  if (buffer_.size() > (1 << 16)) Flush();
  return *this;
}

Terminal& Terminal::Line(std::string_view text, Style style) {
  return Write(text, style).Write("\n");
}

Terminal& Terminal::Table(const std::vector<std::string_view>& header, const std::vector<Row>& rows,
                          std::string_view indent) {
  std::vector<Row> lines;
  lines.reserve(rows.size() + 1);
  if (!header.empty()) lines.emplace_back();
  for (const std::string_view title : header) lines[0].emplace_back(title, Style::kDim);
  lines.insert(lines.end(), rows.begin(), rows.end());

  std::vector<size_t> widths;
  for (Row& line : lines) {
    for (Cell& cell : line) cell.text = OneLine(cell.text);
    while (!line.empty() && line.back().text.empty()) line.pop_back();
    widths.resize(std::max(widths.size(), line.size()));
    for (size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], CharacterCount(line[i].text));
    }
  }
  for (const Row& line : lines) {
    Write(indent);
    for (size_t i = 0; i < line.size(); ++i) {
      Write(line[i].text, line[i].style);
      if (i + 1 < line.size()) buffer_.append(widths[i] - CharacterCount(line[i].text) + 2, ' ');
    }
    buffer_ += '\n';
  }
  return *this;
}

Terminal& Terminal::Raw(std::string_view bytes) {
  if (is_terminal_) return Write(bytes);
  buffer_ += bytes;
  Flush();
  return *this;
}

void Terminal::Flush() {
  if (fd_ < 0) return;
  status_.Update(WriteAll(fd_, "the output", buffer_));
  buffer_.clear();
}

int ReportRefusal(const absl::Status& status) {
  if (!status.ok()) Terminal(STDERR_FILENO).Write(FormatRefusal(status));
  return ExitCode(status);
}

std::optional<bool> Confirm(std::string_view question) {
  if (isatty(STDIN_FILENO) == 0) return std::nullopt;
  Terminal(STDERR_FILENO).Write(question, Style::kBold).Write(" [y/N] ");
  char line[64] = {};
  if (std::fgets(line, sizeof line, stdin) == nullptr) return false;
  const std::string answer = absl::AsciiStrToLower(absl::StripAsciiWhitespace(line));
  return answer == "y" || answer == "yes";
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1000) return absl::StrCat(bytes, " B");
  double size = static_cast<double>(bytes) / 1000;
  const char* unit = "kMGTPE";
  for (; size >= 999.95; ++unit) size /= 1000;
  return absl::StrFormat("%.1f %cB", size, *unit);
}

}  // namespace yoke
