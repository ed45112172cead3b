#include "relay/launcher/worker_harness.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/registry.h"
#include "base/text.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke {
namespace {

constexpr int kMaxWindows = 16;

}  // namespace

void WorkerReading::Stop(WorkerFault kind, std::string_view vendor_message) {
  Stumble(kind, vendor_message);
  must_stop = true;
}

void WorkerReading::Stumble(WorkerFault kind, std::string_view vendor_message) {
  if (must_stop) return;
  if (!fault || fault->vendor_message != vendor_message) Log("error", vendor_message);
  fault = Fault{kind, std::string(vendor_message)};
  turn_completed = false;
}

void WorkerReading::CompleteTurn() {
  if (must_stop) return;
  fault.reset();
  turn_completed = true;
}

void WorkerReading::Log(std::string_view label, std::string_view text) {
  absl::StrAppend(&log, OneLine(label), ": ", Ellipsize(OneLine(text), 300), "\n");
}

void WorkerReading::LogTool(std::string_view name, const Json& input) {
  for (const std::string_view key : {"command", "file_path", "path", "pattern", "description"}) {
    if (const std::string_view text = StringMember(input, key); !text.empty()) {
      return Log(absl::StrCat("> ", name), text);
    }
  }
  Log(absl::StrCat("> ", name), DumpJson(input));
}

void WorkerReading::Say(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.empty()) return;
  answer = text;
  absl::StrAppend(&log, Printable(text), "\n");
}

void WorkerReading::AddQuota(const fleet::Meter& seen) {
  if (seen.windows().empty() && seen.refusals().empty()) return;
  fleet::Meter merged = seen;
  for (const fleet::MeterWindow& old : meter.windows()) {
    if (merged.windows_size() >= kMaxWindows) break;
    if (std::ranges::count(seen.windows(), old.scope(), &fleet::MeterWindow::scope) > 0) continue;
    fleet::MeterWindow& kept = *merged.add_windows() = old;
    if (!kept.has_observed_at()) *kept.mutable_observed_at() = meter.observed_at();
  }
  limit.Clear();
  for (const fleet::MeterWindow& window : seen.windows()) {
    if (window.used_percent() < 100 || window.resets_at().seconds() <= limit.resets_at().seconds())
      continue;
    limit.set_scope(window.scope());
    *limit.mutable_resets_at() = window.resets_at();
  }
  if (!seen.refusals().empty()) limit = seen.refusals(0);
  merged.clear_refusals();
  meter = std::move(merged);
}

bool WorkerReading::SameModel(std::string_view a, std::string_view b) const {
  const routing::Surface* surface = routing::FindSurface(asked.surface());
  return surface == nullptr ? a == b : routing::SameModel(*surface, a, b);
}

const WorkerHarness* FindWorkerHarness(std::string_view surface) {
  const auto& all = Registered<WorkerHarness>::All();
  const auto found = std::ranges::find(all, surface, &WorkerHarness::surface);
  return found == all.end() ? nullptr : &*found;
}

bool MentionsAny(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return absl::StrContainsIgnoreCase(text, phrase); });
}

bool NamesModelRefusal(std::string_view text) {
  return MentionsAny(text, {"model", "effort", "long context"}) &&
         MentionsAny(text, {"unknown model", "invalid model", "does not exist", "not support",
                            "unsupported", "model not found", "not yet available"});
}

std::optional<int> CountMember(const Json& object, std::string_view key) {
  const Json& value = Member(object, key);
  if (!value.is_number_unsigned() || value.get<uint64_t>() > std::numeric_limits<int>::max()) {
    return std::nullopt;
  }
  return value.get<int>();
}

}  // namespace yoke
