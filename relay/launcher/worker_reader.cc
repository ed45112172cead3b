#include "relay/launcher/worker_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/launcher/ids.h"

namespace yoke {
namespace {

std::string Name(std::string_view text) { return Ellipsize(OneLine(text), 160); }

// The end of stderr says why a program gave up; the start is mostly warnings.
std::string_view LastLines(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  while (text.size() > kMaxVendorMessageCharacters && absl::StrContains(text, '\n')) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return text;
}

}  // namespace

void WorkerReader::Lines::Feed(std::string_view bytes,
                               absl::FunctionRef<void(std::string_view)> line) {
  while (!bytes.empty()) {
    const size_t end = bytes.find('\n');
    const std::string_view piece = bytes.substr(0, end);
    skipping_ = skipping_ || partial_.size() + piece.size() > kMaxLineBytes;
    if (!skipping_) partial_.append(piece);
    if (end == std::string_view::npos) return;
    if (!skipping_ && !partial_.empty()) line(partial_);
    partial_.clear();
    skipping_ = false;
    bytes.remove_prefix(end + 1);
  }
}

WorkerReader::WorkerReader(const WorkerHarness& harness, const fleet::Selection& asked,
                           std::string launch_id)
    : harness_(harness), launch_id_(std::move(launch_id)) {
  reading_.asked = asked;
}

void WorkerReader::ReadOutput(std::string_view bytes, absl::Time now) {
  reading_.now = now;
  output_.Feed(bytes, [&](std::string_view text) {
    const absl::StatusOr<Json> line = ParseJson(text, "the worker's output");
    if (!line.ok()) return reading_.Log("output", text);
    const std::string session_id = reading_.session_id;
    harness_.read_output(*line, reading_);
    if (!session_id.empty() || !IsPlainId(reading_.session_id)) reading_.session_id = session_id;
  });
}

void WorkerReader::ReadTranscript(std::string_view bytes, absl::Time now) {
  reading_.now = now;
  transcript_.Feed(bytes, [&](std::string_view text) {
    const auto marked = [&](std::string_view marker) { return absl::StrContains(text, marker); };
    if (!std::ranges::any_of(harness_.transcript_markers, marked)) return;
    if (const absl::StatusOr<Json> line = ParseJson(text, "the worker's transcript"); line.ok()) {
      harness_.read_transcript(*line, reading_);
    }
  });
}

void WorkerReader::Finish(std::optional<int> exit_code, std::string_view errors, absl::Time now) {
  ReadOutput("\n", now);
  ReadTranscript("\n", now);
  finished_ = true;
  if (reading_.fault || (reading_.turn_completed && exit_code.value_or(0) == 0)) return;
  const WorkerFault unexplained =
      reading_.session_id.empty() ? WorkerFault::kUnregistered : WorkerFault::kOther;
  std::string said(LastLines(errors));
  if (said.empty() && exit_code) said = absl::StrCat("exit code ", *exit_code);
  reading_.fault = {harness_.read_errors(errors).value_or(unexplained), said};
  if (const std::string_view all = absl::StripAsciiWhitespace(errors); !all.empty()) {
    absl::StrAppend(&reading_.log, Printable(all), "\n");
  }
}

void WorkerReader::Describe(launcher::Progress& progress) const {
  progress.set_session_id(reading_.session_id);
  if (reading_.served.ByteSizeLong() > 0) {
    launcher::Served& served = *progress.mutable_served() = reading_.served;
    served.set_model(Name(served.model()));
    served.set_reasoning_effort(Name(served.reasoning_effort()));
  }
  if (reading_.meter.windows_size() > 0) *progress.mutable_meter() = reading_.meter;
  if (!finished_) return;
  progress.set_answer(Ellipsize(Printable(MaskSecrets(reading_.answer)), kMaxAnswerCharacters));
  if (!reading_.fault) return;
  *progress.mutable_failure() = DescribeFault(reading_.fault->kind, reading_.fault->vendor_message,
                                              reading_.asked, launch_id_);
  if (reading_.fault->kind == WorkerFault::kQuotaExhausted) {
    fleet::Meter& meter = *progress.mutable_meter() = reading_.meter;
    *(*meter.add_refusals() = reading_.limit).mutable_refused_at() = ToTimestamp(reading_.now);
  }
}

std::string WorkerReader::TakeLog() { return std::exchange(reading_.log, ""); }

}  // namespace yoke
