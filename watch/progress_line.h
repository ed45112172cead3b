// The lines of a progress file: "# watch_KIND " and then a body. Whatever a child prints only ever
// follows a label such as "urgent: ", so it cannot pass for the sentinel.

#ifndef YOKE_WATCH_PROGRESS_LINE_H_
#define YOKE_WATCH_PROGRESS_LINE_H_

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "base/text.h"

namespace yoke::watch {

inline constexpr std::string_view kLineStart = "# watch_";
inline constexpr std::string_view kSentinel = "exit=";
inline constexpr std::string_view kCadence = "cadence=";
inline constexpr std::string_view kStuck = "stuck: ";

// With its newline. `body` must be one printable line.
inline std::string ProgressLine(std::string_view wrapper, std::string_view body) {
  return absl::StrCat(kLineStart, absl::StrReplaceAll(wrapper, {{"-", "_"}}), " ", body, "\n");
}

inline std::string_view BodyOf(std::string_view line) {
  const size_t space = line.find(' ', kLineStart.size());
  return space == std::string_view::npos ? std::string_view() : line.substr(space + 1);
}

// Any bytes as one short printable line.
inline std::string Excerpt(std::string_view bytes, size_t max_characters = 400) {
  std::string text =
      Printable(Utf8Prefix(absl::StripAsciiWhitespace(bytes), 4 * max_characters + 4));
  std::ranges::replace(text, '\n', ' ');
  return Ellipsize(text, max_characters);
}

// The longest silence that an announced cadence allows.
inline absl::Duration StuckAfter(absl::Duration cadence) {
  return cadence * 1.5 + absl::Seconds(1);
}

}  // namespace yoke::watch

#endif  // YOKE_WATCH_PROGRESS_LINE_H_
