#include "relay/capture/rules.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "base/file.h"
#include "relay/capture/line_source.h"
#include "relay/capture/pause.h"

namespace yoke {
namespace {

int64_t FirstTimeMs(std::string_view lines) {
  JsonLineParser parser;
  while (!lines.empty()) {
    if (const int64_t time = LineTimeMs(parser.Parse(TakeLine(lines)).object)) return time;
  }
  return -1;
}

bool Within(const capture::Period& period, int64_t time_ms) {
  return period.from_ms() <= time_ms && time_ms < period.until_ms();
}

}  // namespace

FileMarks::FileMarks(const capture::Marks& marks) : time_ms(marks.time_ms()) {
  for (const capture::Marks::Mark& mark : marks.marks()) {
    by_file.emplace(KeyOf(mark.name()), mark).first->second.clear_name();
  }
}

const capture::Marks::Mark* FileMarks::Find(const FileKey& key) const {
  const auto found = by_file.find(key);
  return found == by_file.end() ? nullptr : &found->second;
}

bool CaptureRules::ForbidsFolder(const std::string& folder, int64_t time_ms) const {
  return privacy.IsExcluded(folder) ||
         std::ranges::any_of(forgotten_folders, [&](const capture::ForgottenFolder& forgotten) {
           return time_ms < forgotten.until_ms() &&
                  (IsWithin(folder, forgotten.folder()) ||
                   IsWithin(CanonicalPath(folder), forgotten.folder()));
         });
}

bool CaptureRules::ForbidsTime(int64_t time_ms) const {
  if (time_ms <= 0) return false;
  // A time in whole seconds may stand for any moment of that second; fingerprints settle those.
  const int64_t latest_ms = time_ms % 1000 == 0 ? time_ms + 999 : time_ms;
  return std::ranges::any_of(privacy.pauses,
                             [&](const TimeSpan& pause) {
                               return pause.from < absl::FromUnixMillis(time_ms) &&
                                      absl::FromUnixMillis(latest_ms) < pause.until;
                             }) ||
         std::ranges::any_of(forgotten_periods, [&](const capture::Period& period) {
           return Within(period, time_ms);
         });
}

bool CaptureRules::ForbidsAnyTimeAfter(int64_t time_ms) const {
  return (!privacy.pauses.empty() && privacy.pauses.back().until > absl::FromUnixMillis(time_ms)) ||
         std::ranges::any_of(forgotten_periods, [&](const capture::Period& period) {
           return period.until_ms() > time_ms;
         });
}

LineFilter::LineFilter(const CaptureRules& rules, const TranscriptFormat& format,
                       const capture::Progress& progress, uint64_t history_offset,
                       int64_t history_ms)
    : rules_(rules),
      format_(format),
      progress_(progress),
      history_offset_(history_offset),
      history_ms_(history_ms),
      time_ms_(progress.cursor().scan().time_ms()),
      active_(history_offset > 0 || history_ms > 0 || !rules.privacy.pauses.empty() ||
              !rules.forgotten_periods.empty() || progress.session().withheld_lines() > 0) {}

bool LineFilter::Fingerprinted(uint64_t hash) const {
  return std::ranges::binary_search(rules_.withheld.fingerprints(), hash);
}

bool LineFilter::Withholds(std::string_view line, JsonValue parsed, uint64_t offset,
                           std::string_view rest) {
  const int64_t own_ms = LineTimeMs(parsed);
  if (own_ms > 0) time_ms_ = own_ms;
  if (time_ms_ == 0) time_ms_ = FirstTimeMs(rest);
  if (offset < history_offset_ || (history_ms_ > 0 && time_ms_ < history_ms_)) return true;
  if (rules_.ForbidsTime(time_ms_)) return true;
  for (const auto& turn : progress_.cursor().scan().forgotten_turns()) {
    if (turn.begin_offset() <= offset && offset < turn.end_offset()) return true;
  }
  const capture::Session& session = progress_.session();
  const bool has_gap = session.withheld_lines() > 0;
  if (!has_gap && rules_.withheld.fingerprints().empty() && rules_.forgotten_periods.empty()) {
    return false;
  }
  const LineFacts facts = format_.facts(parsed);
  if (Fingerprinted(LineFingerprint(line)) || Fingerprinted(facts.record_hash)) return true;
  const bool descends = !session.origin_id().empty() || !session.parent_id().empty();
  if (descends && session.turn_count() <= 1 && Fingerprinted(facts.content_hash)) return true;
  // A summary may retell what was left out. A fork that copies its history shows that as a gap of
  // its own; one that only refers to it does not.
  return facts.repeats_history && (has_gap || (facts.repeats_origin && descends));
}

}  // namespace yoke
