#include "relay/capture/stored_session.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "relay/capture/compression.h"
#include "relay/capture/file_capture.h"
#include "relay/capture/json_line.h"
#include "relay/capture/session_builder.h"
#include "relay/capture/step.h"

namespace yoke {
namespace {

absl::StatusOr<const TranscriptFormat*> FormatOf(const capture::Session& session) {
  if (const TranscriptFormat* format = FindTranscriptFormat(session.harness())) return format;
  return Refusal("harness_unknown",
                 absl::StrCat("This version cannot read sessions of ", session.harness(), "."),
                 "Upgrade Yoke, or read the session with --raw.");
}

// The position of the first line that begins at or after `position`.
size_t LineStart(std::string_view bytes, uint64_t position) {
  if (position == 0) return 0;
  const size_t newline = bytes.find('\n', position - 1);
  return newline == std::string_view::npos ? bytes.size() : newline + 1;
}

capture::Progress StartOf(const TranscriptFormat& format, const capture::Session& session) {
  return NewProgress(
      format, {session.id(), session.conversation_id(), session.parent_id(), session.origin_id()});
}

}  // namespace

absl::Status ReadStoredLines(CaptureUplink& store, const std::string& session_id, ByteRange range,
                             absl::FunctionRef<absl::Status(uint64_t, std::string_view)> visit) {
  uint64_t line_offset = 0;
  std::string line;  // The pieces so far of one that CutIntoPieces() cut.
  const auto finish_line = [&] {
    return line.empty() ? absl::OkStatus() : visit(line_offset, std::exchange(line, {}));
  };
  for (bool more = true; more && range.begin < range.end;) {
    ABSL_ASSIGN_OR_RETURN(const capture::ChunkPage page,
                          store.ReadChunks(session_id, range.begin, range.end));
    more = page.more() && !page.chunks().empty();
    for (const capture::Chunk& chunk : page.chunks()) {
      ABSL_ASSIGN_OR_RETURN(const std::string bytes, Decompress(chunk.zstd(), chunk.size()));
      const size_t first = LineStart(bytes, range.begin - std::min(range.begin, chunk.offset()));
      const size_t last = LineStart(bytes, range.end - std::min(range.end, chunk.offset()));
      range.begin = chunk.offset() + chunk.size();
      if (first >= last) continue;
      const uint64_t offset = chunk.offset() + first;
      const std::string_view lines = std::string_view(bytes).substr(first, last - first);
      if (offset != line_offset + line.size()) ABSL_RETURN_IF_ERROR(finish_line());
      const bool goes_on = lines.size() >= kBlockBytes && !absl::StrContains(lines, '\n');
      if (line.empty() && !goes_on) {
        ABSL_RETURN_IF_ERROR(visit(offset, lines));
        continue;
      }
      if (line.empty()) line_offset = offset;
      line += lines;
      if (!goes_on) ABSL_RETURN_IF_ERROR(finish_line());
    }
  }
  return finish_line();
}

absl::Status ReadStoredEntries(CaptureUplink& store, const capture::Session& session,
                               std::span<const capture::Turn> turns, ByteRange range,
                               absl::FunctionRef<absl::Status(capture::Entry&)> visit) {
  ABSL_ASSIGN_OR_RETURN(const TranscriptFormat* format, FormatOf(session));
  capture::Progress progress = StartOf(*format, session);
  std::vector<capture::Entry> entries;
  SessionBuilder builder(*format, progress, &entries);
  JsonLineParser parser;
  return ReadStoredLines(
      store, session.id(), range, [&](uint64_t offset, std::string_view lines) -> absl::Status {
        while (!lines.empty()) {
          const std::string_view line = TakeLine(lines);
          builder.Read(parser.Parse(line), static_cast<int64_t>(offset));
          offset += line.size();
          for (capture::Entry& entry : entries) {
            const auto next =
                std::ranges::upper_bound(turns, entry.offset(), {}, &capture::Turn::begin_offset);
            entry.set_turn(next == turns.begin() ? 0 : std::prev(next)->number());
            ABSL_RETURN_IF_ERROR(visit(entry));
          }
          entries.clear();
        }
        capture::Append discarded;
        builder.Flush(discarded);
        return absl::OkStatus();
      });
}

ByteRange RangeOfTurn(std::span<const capture::Turn> turns, int number) {
  const auto turn = std::ranges::find(turns, number, &capture::Turn::number);
  if (turn == turns.end()) return {0, 0};
  ByteRange range = {.begin = static_cast<uint64_t>(turn->begin_offset())};
  if (std::next(turn) != turns.end()) range.end = std::next(turn)->begin_offset();
  return range;
}

absl::Status RebuildSession(
    CaptureUplink& store, const capture::Progress& stale, const CaptureRules& rules,
    absl::FunctionRef<absl::Status(capture::Append, std::vector<Block>)> send) {
  const capture::Session& before = stale.session();
  ABSL_ASSIGN_OR_RETURN(const TranscriptFormat* format, FormatOf(before));
  capture::Progress progress = stale;
  progress.clear_last_turn();
  capture::ScanState& scan = *progress.mutable_cursor()->mutable_scan();
  scan.Clear();
  *scan.mutable_forgotten_turns() = stale.cursor().scan().forgotten_turns();
  capture::Session& session = *progress.mutable_session();
  session = StartOf(*format, before).session();
  session.set_folder(before.folder());
  session.set_repository_root(before.repository_root());
  session.set_project(before.project());
  session.set_bytes(before.bytes());

  SessionBuilder builder(*format, progress);
  if (stale.stamp().title_hash() != 0) builder.SetTitle(before.title(), TitleRank::kChosen);
  // This computer's pauses say nothing about what is stored, which may be another computer's.
  const CaptureRules forgotten = {.forgotten_periods = rules.forgotten_periods};
  LineFilter filter(forgotten, *format, progress, 0, 0);
  JsonLineParser parser;
  bool first = true;
  const auto send_step = [&](ByteRange replaced, std::vector<Block> runs) {
    capture::Append step = NextStep(progress);
    builder.Flush(step);
    step.set_restart(std::exchange(first, false));
    step.set_begin_offset(replaced.begin);
    step.set_end_offset(replaced.end);
    return send(std::move(step), std::move(runs));
  };
  // What lies past the cursor is half a line.
  const uint64_t end = stale.cursor().content().offset();
  ABSL_RETURN_IF_ERROR(ReadStoredLines(
      store, before.id(), {0, end}, [&](uint64_t offset, std::string_view lines) -> absl::Status {
        const int64_t withheld = session.withheld_lines();
        std::vector<Block> runs =
            ScanBlock({offset, lines}, *format, parser, filter, builder, session);
        if (withheld == session.withheld_lines()) return send_step({0, 0}, {});
        return send_step({offset, offset + lines.size()}, std::move(runs));
      }));
  session.set_withheld_lines(session.withheld_lines() + before.withheld_lines());
  progress.set_stale(false);
  return send_step(
      forgotten.ForbidsAnyTimeAfter(builder.time_ms()) ? ByteRange{.begin = end} : ByteRange{0, 0},
      {});
}

}  // namespace yoke
