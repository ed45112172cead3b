#include "relay/heartbeat/meter.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "base/timestamp.h"

namespace yoke {
namespace {

bool IsBetween(const Json& value, double low, double high) {
  return value.is_number() && value.get<double>() >= low && value.get<double>() <= high;
}

bool IsUsage(const Json& value) { return IsBetween(value, 0, 1e9); }
bool IsMinutes(const Json& value) { return IsBetween(value, 1, 1e9); }

// Empty if there is none.
std::string_view WindowFault(const Json& window) {
  const Json& minutes = Member(window, "window_minutes");
  const Json& resets_at = Member(window, "resets_at");
  if (OneLine(StringMember(window, "scope")).empty())
    return "scope must be \"all\" or a pool's name";
  if (!IsUsage(Member(window, "used_percent"))) return "used_percent must be a number, 0 or more";
  if (!minutes.is_null() && !IsMinutes(minutes)) return "window_minutes must be a positive number";
  if (!resets_at.is_null() && !JsonTime(resets_at)) return "resets_at must be an RFC 3339 time";
  return "";
}

}  // namespace

std::optional<absl::Time> JsonTime(const Json& value) {
  if (IsBetween(value, 1, 1e11)) return absl::FromUnixSeconds(value.get<int64_t>());
  absl::Time time;
  if (value.is_string() &&
      absl::ParseTime(absl::RFC3339_full, value.get_ref<const std::string&>(), &time, nullptr)) {
    return time;
  }
  return std::nullopt;
}

fleet::Meter NewMeter(std::string_view source, absl::Time observed_at) {
  fleet::Meter meter = FailedMeter("the answer held no windows");
  meter.set_source(source);
  *meter.mutable_observed_at() = ToTimestamp(observed_at);
  return meter;
}

void AddMeterWindow(fleet::Meter& meter, std::string_view scope, const Json& minutes,
                    const Json& used, const Json& resets_at, double percent_per_unit) {
  if (!IsUsage(used) || scope.empty()) return;
  fleet::MeterWindow window;
  const std::string name = Ellipsize(OneLine(scope), 80);
  window.set_scope(absl::EqualsIgnoreCase(name, "all") ? "all" : name);
  // 0.57 x 100 is not 57 in binary. A fraction is rounded down, so that 99.99...% is not empty.
  window.set_used_percent(
      percent_per_unit == 1 ? used.get<double>()
                            : std::floor(used.get<double>() * percent_per_unit * 1e6 + 1e-3) / 1e6);
  if (IsMinutes(minutes)) window.set_window_minutes(minutes.get<int32_t>());
  if (const auto time = JsonTime(resets_at)) *window.mutable_resets_at() = ToTimestamp(*time);
  meter.set_status("ok");
  meter.clear_reason();

  auto& windows = *meter.mutable_windows();
  auto rival = std::ranges::find_if(windows, [&](const fleet::MeterWindow& other) {
    return absl::EqualsIgnoreCase(other.scope(), window.scope()) &&
           other.window_minutes() == window.window_minutes();
  });
  if (rival == windows.end() && windows.size() == kMaxMeterWindows) {
    rival = std::ranges::min_element(windows, {}, &fleet::MeterWindow::used_percent);
  }
  if (rival == windows.end()) {
    windows.Add(std::move(window));
  } else if (rival->used_percent() < window.used_percent()) {
    *rival = std::move(window);
  }
}

fleet::Meter FailedMeter(std::string_view reason) {
  fleet::Meter meter;
  meter.set_status("unknown");
  meter.set_reason(reason);
  return meter;
}

fleet::Meter NoMeter(std::string_view reason) {
  fleet::Meter meter = FailedMeter(reason);
  meter.set_status("unsupported");
  return meter;
}

absl::StatusOr<fleet::Meter> ParseMeterCommandOutput(std::string_view output, absl::Time now) {
  // The parser's own message would quote the output, which may be a vendor's raw reply.
  const Json json = ParseJson(output, "the output").value_or(Json());
  const Json& windows = Member(json, "windows");
  if (!windows.is_array() || windows.empty() || windows.size() > kMaxMeterWindows) {
    return absl::InvalidArgumentError(
        "the meter command must print {\"windows\": [...]} with 1 to 16 windows");
  }
  fleet::Meter meter = NewMeter("meter_commands", now);
  for (size_t i = 0; i < windows.size(); ++i) {
    const Json& window = windows[i];
    if (const std::string_view fault = WindowFault(window); !fault.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the meter command's windows[", i, "].", fault));
    }
    AddMeterWindow(meter, StringMember(window, "scope"), Member(window, "window_minutes"),
                   Member(window, "used_percent"), Member(window, "resets_at"));
  }
  return meter;
}

}  // namespace yoke
