#include "base/clock.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/refusal.h"

namespace yoke {
namespace {

template <typename Predicate>
std::string_view TakeWhile(std::string_view& text, Predicate predicate) {
  const std::string_view taken =
      text.substr(0, std::ranges::find_if_not(text, predicate) - text.begin());
  text = absl::StripLeadingAsciiWhitespace(text.substr(taken.size()));
  return taken;
}

// Any prefix of a unit's plural names it: "h", "hour", "min".
std::optional<absl::Duration> Unit(std::string_view name) {
  static constexpr std::pair<std::string_view, absl::Duration> kUnits[] = {
      {"seconds", absl::Seconds(1)}, {"secs", absl::Seconds(1)},    {"minutes", absl::Minutes(1)},
      {"mins", absl::Minutes(1)},    {"ms", absl::Milliseconds(1)}, {"hours", absl::Hours(1)},
      {"hrs", absl::Hours(1)},       {"days", absl::Hours(24)},     {"weeks", absl::Hours(24 * 7)},
  };
  for (const auto& [plural, length] : kUnits) {
    if (!name.empty() && plural.starts_with(name)) return length;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<absl::Duration> ParseDuration(std::string_view text) {
  const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  std::string_view rest = lower;
  absl::Duration total;
  do {
    double count = 0;
    const bool counted = absl::SimpleAtod(
        TakeWhile(rest, [](char c) { return absl::ascii_isdigit(c) || c == '.'; }), &count);
    const std::optional<absl::Duration> unit = Unit(TakeWhile(rest, absl::ascii_isalpha));
    if (counted && unit) total += count * *unit;
    if (!counted || !unit || total > absl::Hours(24 * 366 * 100)) {
      return UsageError(absl::StrCat("\"", text, "\" is not a duration."),
                        "Write a number and a unit, such as 90s, 45m, 2h or 3d.");
    }
  } while (!rest.empty());
  return total;
}

absl::StatusOr<absl::Time> ParseTime(std::string_view text, absl::Time now) {
  for (const char* format : {absl::RFC3339_full, "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d%ET%H:%M",
                             "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    absl::Time time;
    if (absl::ParseTime(format, text, absl::LocalTimeZone(), &time, nullptr) &&
        time != absl::InfiniteFuture() && time != absl::InfinitePast()) {
      return time;
    }
  }
  const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  if (const auto ago = ParseDuration(absl::StripSuffix(lower, "ago")); ago.ok()) return now - *ago;
  return UsageError(absl::StrCat("\"", text, "\" is not a time."),
                    "Write 2026-03-01, 2026-03-01T14:30:00Z or \"2 hours ago\".");
}

std::string FormatSpan(absl::Duration duration) {
  const int64_t seconds = std::max<int64_t>(0, absl::ToInt64Seconds(duration));
  const auto two = [](int64_t large, std::string_view unit, int64_t small, std::string_view next) {
    return small == 0 ? absl::StrCat(large, unit) : absl::StrCat(large, unit, " ", small, next);
  };
  if (seconds < 60) return absl::StrCat(seconds, "s");
  if (seconds < 3600) return absl::StrCat(seconds / 60, "m");
  if (seconds < 86400) return two(seconds / 3600, "h", seconds / 60 % 60, "m");
  return two(seconds / 86400, "d", seconds / 3600 % 24, "h");
}

std::string FormatRelative(absl::Time time, absl::Time now) {
  return time > now ? "in " + FormatSpan(time - now) : FormatSpan(now - time) + " ago";
}

std::string FormatUtc(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

}  // namespace yoke
