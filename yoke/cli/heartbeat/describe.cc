#include "yoke/cli/heartbeat/describe.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/timestamp.h"

namespace yoke {
namespace {

std::string DescribeListing(const fleet::ModelListing& listing, absl::Time now) {
  if (listing.models().empty()) return absl::StrCat("models unknown (", listing.reason(), ")");
  const std::string text =
      absl::StrCat(listing.models_size(), listing.models_size() == 1 ? " model " : " models ",
                   "read ", FormatRelative(FromTimestamp(listing.observed_at()), now));
  return listing.status() == "ok" ? text : absl::StrCat(text, " (stale: ", listing.reason(), ")");
}

std::string DescribeWindow(const fleet::MeterWindow& window, absl::Time now) {
  std::string text = window.scope() == "all" ? "all models" : window.scope();
  if (window.has_window_minutes()) {
    absl::StrAppend(&text, ", ", FormatSpan(absl::Minutes(window.window_minutes())), " window");
  }
  const absl::Time reset = FromTimestamp(window.resets_at());
  if (window.has_resets_at() && reset <= now) return text + ": has reset since it was read";
  absl::StrAppend(&text, ": ", std::ceil(std::max(100 - window.used_percent(), 0.0)), "% left");
  if (window.has_resets_at()) absl::StrAppend(&text, ", resets ", FormatRelative(reset, now));
  return text;
}

}  // namespace

std::string DescribeSurface(const fleet::SurfaceReading& surface, absl::Time now) {
  if (surface.version().empty()) return surface.listing().reason();
  std::string text = surface.version() == "unknown" ? "version unknown" : surface.version();
  if (surface.version_below_floor()) text += " (too old to launch; update it)";
  if (surface.sign_in() == "signed_out") {
    return absl::StrCat(text, ", signed out (run: ", surface.login_command(), ")");
  }
  if (surface.sign_in() == "signed_in") {
    text += surface.billing() == "plan" ? ", a plan pays" : ", an API key pays";
  }
  return absl::StrCat(text, ", ", DescribeListing(surface.listing(), now));
}

std::vector<std::string> DescribeMeter(const fleet::Meter& meter, absl::Time now) {
  if (meter.windows().empty()) {
    if (meter.reason().empty()) return {};
    return {absl::StrCat(meter.status() == "unsupported" ? "no meter: " : "unreadable: ",
                         meter.reason())};
  }
  std::vector<std::string> lines;
  for (const fleet::MeterWindow& window : meter.windows())
    lines.push_back(DescribeWindow(window, now));
  const absl::Time observed = FromTimestamp(meter.observed_at());
  if (meter.status() != "ok" || now - observed > absl::Minutes(5)) {
    lines.push_back(absl::StrCat("stale: read ", FormatRelative(observed, now),
                                 meter.reason().empty() ? "" : "; ", meter.reason()));
  }
  return lines;
}

}  // namespace yoke
