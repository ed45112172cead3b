#include "relay/capture/pause.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "relay/capture/content_check.h"
#include "relay/capture/json_line.h"
#include "relay/capture/session_builder.h"

namespace yoke {
namespace {

using Mark = capture::Marks::Mark;

constexpr std::string_view kPauseMarks = "pause.marks";
constexpr std::string_view kHistoryMarks = "history.marks";
constexpr std::string_view kWithheld = "withheld";

std::string StatePath(const std::string& machine_home, std::string_view name) {
  return JoinPath(CaptureDirectory(machine_home), name);
}

template <typename Message>
absl::StatusOr<Message> ReadState(const std::string& machine_home, std::string_view name) {
  const std::string path = StatePath(machine_home, name);
  const absl::StatusOr<std::string> bytes = ReadFile(path, size_t{1} << 30);
  Message message;
  if (absl::IsNotFound(bytes.status())) return message;
  ABSL_RETURN_IF_ERROR(bytes.status());
  if (message.ParseFromString(*bytes)) return message;
  return Refusal("capture_state_damaged",
                 absl::StrCat("Nothing is captured, because ", path, " is damaged."),
                 "Remove it. Pauses are then recognised by the times in the lines alone.");
}

absl::StatusOr<Fd> Lock(const std::string& machine_home) {
  ABSL_RETURN_IF_ERROR(MakeDirectories(CaptureDirectory(machine_home)));
  return LockFile(StatePath(machine_home, "privacy.lock"), /*wait=*/true);
}

// Settings keep milliseconds.
absl::Time NowMs() { return absl::FromUnixMillis(absl::ToUnixMillis(absl::Now())); }

absl::StatusOr<std::string> BytesBefore(LineSource& source, uint64_t offset) {
  const uint64_t size = std::min<uint64_t>(offset, ContentChecker::kBlock);
  return source.ReadAt(offset - size, size);
}

absl::Status WriteMarks(const std::string& path, const std::vector<AgentHome>& homes,
                        absl::Time now) {
  capture::Marks marks;
  marks.set_time_ms(absl::ToUnixMillis(now));
  for (const auto& [key, file] : DiscoverSessionFiles(homes).files) {
    Mark& mark = *marks.add_marks();
    mark.mutable_name()->set_harness(key.first);
    mark.mutable_name()->set_id(key.second);
    *mark.mutable_stamp() = file.stamp;
    absl::StatusOr<LineSource> source = LineSource::Open(file.path, file.stamp.size());
    if (!source.ok() || source->compressed()) continue;
    const absl::StatusOr<std::string> tail = BytesBefore(*source, file.stamp.size());
    if (!tail.ok()) continue;
    mark.mutable_content()->set_offset(file.stamp.size());
    mark.mutable_content()->set_tail(StableHash(*tail));
  }
  return WriteFileAtomically(path, marks.SerializeAsString());
}

// `mark` is null for a file that is new since the pause began.
absl::Status SweepFile(const SessionFile& file, const Mark* mark, TimeSpan pause,
                       std::vector<uint64_t>& fingerprints) {
  ABSL_ASSIGN_OR_RETURN(LineSource source, LineSource::Open(file.path, file.stamp.size()));
  std::optional<uint64_t> start = 0;
  if (mark != nullptr) {
    ABSL_ASSIGN_OR_RETURN(start, LocateMark(*mark, source));
  }
  ABSL_RETURN_IF_ERROR(source.Seek(start.value_or(0)));
  capture::Progress progress = NewProgress(*file.format, file.name);
  SessionBuilder builder(*file.format, progress);
  JsonLineParser parser;
  std::vector<uint64_t> older;  // Records that say they were made before the pause.
  bool inside = start.has_value();
  for (bool over = false; !over;) {
    ABSL_ASSIGN_OR_RETURN(Block block, source.Next());
    over = block.bytes.empty();
    while (!over && !block.bytes.empty()) {
      const std::string_view line = TakeLine(block.bytes);
      const JsonLineParser::Result parsed = parser.ParsePadded(line);
      const int64_t time_ms = LineTimeMs(parsed.object);
      const absl::Time time = absl::FromUnixMillis(time_ms);
      // A line from the future was written before the clock was set back.
      over = file.modified() > pause.until && time >= pause.until &&
             time <= absl::Now() + absl::Seconds(1);
      inside |= time >= pause.from;
      if (over || !inside || absl::StripAsciiWhitespace(line).empty()) continue;
      if (mark == nullptr) builder.Read(parsed, 0);
      const LineFacts facts = file.format->facts(parsed.object);
      fingerprints.push_back(LineFingerprint(line));
      std::vector<uint64_t>& records = time_ms > 0 && time < pause.from ? older : fingerprints;
      records.insert(records.end(), {facts.record_hash, facts.content_hash});
    }
    capture::Append discarded;
    builder.Flush(discarded);
  }
  // A fork made during the pause must not take its parent's earlier lines with it.
  if (mark != nullptr || progress.session().origin_id().empty()) {
    fingerprints.insert(fingerprints.end(), older.begin(), older.end());
  }
  return absl::OkStatus();
}

// The caller holds the lock.
absl::StatusOr<capture::Withheld> Sweep(const std::string& machine_home,
                                        const std::vector<AgentHome>& homes, absl::Time now) {
  ABSL_ASSIGN_OR_RETURN(const Privacy privacy, ReadPrivacy(machine_home));
  ABSL_ASSIGN_OR_RETURN(auto withheld, ReadState<capture::Withheld>(machine_home, kWithheld));
  if (privacy.pauses.empty()) return withheld;
  const TimeSpan pause = privacy.pauses.back();
  const int64_t from_ms = absl::ToUnixMillis(pause.from);
  if (pause.until > now || withheld.swept_pause_ms() == from_ms) return withheld;

  ABSL_ASSIGN_OR_RETURN(const capture::Marks marks, ReadPauseMarks(machine_home));
  absl::flat_hash_map<FileKey, const Mark*> mark_of;
  for (const Mark& mark : marks.marks()) mark_of[KeyOf(mark.name())] = &mark;
  const Mark lost;
  std::vector<uint64_t> prints(withheld.fingerprints().begin(), withheld.fingerprints().end());
  for (const auto& [key, file] : DiscoverSessionFiles(homes).files) {
    const Mark* mark = marks.time_ms() == from_ms ? mark_of[key] : &lost;
    // The file system's clock lags by a few milliseconds.
    const bool old = file.modified() < pause.from - absl::Milliseconds(50);
    if (mark != nullptr ? SameFile(mark->stamp(), file.stamp) : old) continue;
    // A file that cannot be read now is still covered by the times in its lines.
    SweepFile(file, mark, pause, prints).IgnoreError();
  }
  std::erase(prints, 0);
  std::ranges::sort(prints);
  withheld.mutable_fingerprints()->Assign(prints.begin(), std::ranges::unique(prints).begin());
  withheld.set_swept_pause_ms(from_ms);
  ABSL_RETURN_IF_ERROR(
      WriteFileAtomically(StatePath(machine_home, kWithheld), withheld.SerializeAsString()));
  ABSL_RETURN_IF_ERROR(RemoveTree(StatePath(machine_home, kPauseMarks)));
  return withheld;
}

}  // namespace

absl::StatusOr<Privacy> EditPrivacy(const std::string& machine_home,
                                    absl::FunctionRef<absl::Status(Privacy&)> edit) {
  ABSL_ASSIGN_OR_RETURN(const Fd lock, Lock(machine_home));
  ABSL_ASSIGN_OR_RETURN(Privacy privacy, ReadPrivacy(machine_home));
  ABSL_RETURN_IF_ERROR(edit(privacy));
  ABSL_RETURN_IF_ERROR(WritePrivacy(machine_home, privacy));
  return privacy;
}

absl::StatusOr<Privacy> PauseCapture(const std::string& machine_home,
                                     const std::vector<AgentHome>& homes, absl::Duration length) {
  return EditPrivacy(machine_home, [&](Privacy& privacy) -> absl::Status {
    const absl::Time now = NowMs();
    if (privacy.pauses.empty() || privacy.pauses.back().until <= now) {
      ABSL_RETURN_IF_ERROR(Sweep(machine_home, homes, now).status());
      ABSL_RETURN_IF_ERROR(WriteMarks(StatePath(machine_home, kPauseMarks), homes, now));
      privacy.pauses.push_back({.from = now});
    }
    privacy.pauses.back().until = now + length;
    return absl::OkStatus();
  });
}

absl::StatusOr<Privacy> ResumeCapture(const std::string& machine_home,
                                      const std::vector<AgentHome>& homes) {
  ABSL_ASSIGN_OR_RETURN(Privacy resumed, EditPrivacy(machine_home, [](Privacy& privacy) {
                          if (privacy.pauses.empty()) return absl::OkStatus();
                          absl::Time& until = privacy.pauses.back().until;
                          until = std::min(until, NowMs());
                          return absl::OkStatus();
                        }));
  ABSL_RETURN_IF_ERROR(SweepPauses(machine_home, homes, absl::Now()).status());
  return resumed;
}

absl::StatusOr<capture::Withheld> SweepPauses(const std::string& machine_home,
                                              const std::vector<AgentHome>& homes, absl::Time now) {
  ABSL_ASSIGN_OR_RETURN(const Fd lock, Lock(machine_home));
  return Sweep(machine_home, homes, now);
}

absl::Status SkipHistory(const std::string& machine_home, const std::vector<AgentHome>& homes) {
  ABSL_RETURN_IF_ERROR(MakeDirectories(CaptureDirectory(machine_home)));
  return WriteMarks(StatePath(machine_home, kHistoryMarks), homes, NowMs());
}

absl::Status StopSkippingHistory(const std::string& machine_home) {
  return RemoveTree(StatePath(machine_home, kHistoryMarks));
}

absl::StatusOr<capture::Marks> ReadPauseMarks(const std::string& machine_home) {
  return ReadState<capture::Marks>(machine_home, kPauseMarks);
}

absl::StatusOr<capture::Marks> ReadHistoryMarks(const std::string& machine_home) {
  return ReadState<capture::Marks>(machine_home, kHistoryMarks);
}

absl::StatusOr<std::optional<uint64_t>> LocateMark(const Mark& mark, LineSource& source) {
  if (!mark.has_content()) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(const std::string tail, BytesBefore(source, mark.content().offset()));
  if (StableHash(tail) != mark.content().tail()) return std::nullopt;
  return mark.content().offset();
}

uint64_t LineFingerprint(std::string_view line) {
  return StableHash(absl::StripAsciiWhitespace(line));
}

}  // namespace yoke
