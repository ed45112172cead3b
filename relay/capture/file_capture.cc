#include "relay/capture/file_capture.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "relay/capture/pause.h"
#include "relay/capture/resume_point.h"
#include "relay/capture/session_builder.h"
#include "relay/capture/step.h"

namespace yoke {
namespace {

// How long a new file may take to name its folder before it counts as having none.
constexpr absl::Duration kFolderPatience = absl::Minutes(10);

// Nothing if the file may be captured.
absl::StatusOr<std::optional<FileOutcome>> CheckFolders(const FileJob& job,
                                                        const capture::Progress& progress) {
  using enum FolderGuard::Verdict;
  if (!job.rules.has_folder_rules()) return std::nullopt;
  const capture::Session& session = progress.session();
  if (job.rules.privacy.IsExcluded(session.folder())) return FileOutcome::kExcluded;
  if (job.parent != nullptr) {
    const auto verdict = job.guard.Judge(job.rules, *job.parent, 0, /*afresh=*/false);
    if (verdict.ok() && *verdict == kForbidden) return FileOutcome::kExcluded;
  }
  const uint64_t offset = progress.cursor().content().offset();
  ABSL_ASSIGN_OR_RETURN(const auto verdict,
                        job.guard.Judge(job.rules, job.file, offset, /*afresh=*/true));
  if (verdict == kForbidden) return FileOutcome::kExcluded;
  if (verdict == kNoFolderYet && session.folder().empty() &&
      absl::Now() - job.file.modified() < kFolderPatience) {
    return FileOutcome::kUnsettled;
  }
  return std::nullopt;
}

// Ends `source` where a running pause began. False if nothing of it is known to be older.
absl::StatusOr<bool> LimitToBeforePause(const FileJob& job, const capture::Progress& progress,
                                        LineSource& source) {
  const capture::Marks::Mark* mark = job.rules.pause.Find(job.file.key());
  if (mark == nullptr) return false;
  if (SameFile(mark->stamp(), job.file.stamp)) return true;
  ABSL_ASSIGN_OR_RETURN(const std::optional<uint64_t> offset, LocateMark(*mark, source));
  if (!offset || *offset <= progress.cursor().content().offset()) return false;
  source.Limit(*offset);
  return true;
}

capture::Append StepAt(const capture::Progress& progress) {
  capture::Append step;
  capture::Progress& sent = *step.mutable_progress();
  *sent.mutable_name() = progress.name();
  *sent.mutable_stamp() = progress.stamp();
  *sent.mutable_cursor() = progress.cursor();
  *sent.mutable_session() = progress.session();
  sent.set_stale(progress.stale());
  sent.set_revision(progress.revision());
  return step;
}

class FileScan {
 public:
  FileScan(const FileJob& job, capture::Progress& progress, LineSource& source,
           ContentChecker checker, bool restart)
      : job_(job),
        progress_(progress),
        source_(source),
        checker_(std::move(checker)),
        builder_(*job.file.format, progress),
        restart_(restart) {}

  absl::StatusOr<FileOutcome> Run(LineFilter& filter) {
    builder_.SetTitle(job_.title, TitleRank::kChosen);
    ABSL_RETURN_IF_ERROR(source_.Seek(checker_.offset()));
    ABSL_ASSIGN_OR_RETURN(Block block, source_.Next());
    while (true) {
      const uint64_t begin = checker_.offset();
      std::vector<Block> runs;
      unmoved_ = StepAt(progress_);
      if (IsWhole(block)) {
        runs = ScanBlock(block, *job_.file.format, job_.parser, filter, builder_,
                         *progress_.mutable_session());
        checker_.Add(block.bytes);
        block = {};
        absl::StatusOr<Block> next = source_.Next();
        if (!next.ok() || IsWhole(*next)) {
          ABSL_RETURN_IF_ERROR(Emit(begin, std::move(runs), /*more=*/true, /*settled=*/false));
          ABSL_ASSIGN_OR_RETURN(block, std::move(next));
          continue;
        }
        block = *std::move(next);
      }
      const bool half_line = !block.bytes.empty();
      const bool settled = !half_line || !job_.following;
      if (half_line && settled && MayKeepUnread()) runs.push_back(std::move(block));
      ABSL_RETURN_IF_ERROR(
          Emit(begin, std::move(runs), /*more=*/false, settled && !job_.rules.paused));
      return settled ? FileOutcome::kSettled : FileOutcome::kUnsettled;
    }
  }

 private:
  // A last line without a newline is whole if it is a record.
  bool IsWhole(const Block& block) {
    if (block.bytes.empty() || block.bytes.ends_with('\n')) return !block.bytes.empty();
    if (!block.bytes.ends_with('}')) return false;
    const JsonLineParser::Result line = job_.parser.ParsePadded(block.bytes);
    return line.object.exists() && !line.damaged;
  }

  // Half a line has no time and no folder to judge it by.
  bool MayKeepUnread() const {
    return !job_.rules.has_folder_rules() && !progress_.cursor().history_skipped() &&
           !job_.rules.ForbidsAnyTimeAfter(builder_.time_ms());
  }

  absl::Status Emit(uint64_t begin, std::vector<Block> runs, bool more, bool settled) {
    *progress_.mutable_cursor()->mutable_content() = checker_.check();
    progress_.mutable_session()->set_bytes(static_cast<int64_t>(checker_.offset()));
    *progress_.mutable_stamp() = job_.file.stamp;
    if (!settled) {
      // Such a stamp matches no file, and still shows the next pass that this one only grew.
      progress_.mutable_stamp()->set_size(checker_.offset() - (checker_.offset() > 0 ? 1 : 0));
    }
    // A session of which every line is withheld is not even named.
    if (progress_.revision() == 0 && runs.empty()) return absl::OkStatus();
    if (std::ranges::any_of(runs,
                            [](const Block& run) { return run.bytes.size() > kPieceBytes; })) {
      // All but the last piece go ahead of the cursor, where a scan that starts again replaces
      // them.
      runs = CutIntoPieces(runs);
      for (const Block& piece : std::span(runs).first(runs.size() - 1)) {
        capture::Append ahead = unmoved_;
        ahead.mutable_progress()->set_revision(progress_.revision());
        progress_.set_revision(progress_.revision() + 1);
        ABSL_RETURN_IF_ERROR(Send(std::move(ahead), begin, {piece}, /*more=*/true));
        begin = piece.offset + piece.bytes.size();
      }
      runs.erase(runs.begin(), runs.end() - 1);
    }
    capture::Append step = NextStep(progress_);
    builder_.Flush(step);
    return Send(std::move(step), begin, std::move(runs), more);
  }

  absl::Status Send(capture::Append step, uint64_t begin, std::vector<Block> runs, bool more) {
    step.set_begin_offset(restart_ ? 0 : begin);
    step.set_end_offset(std::numeric_limits<int64_t>::max());
    step.set_restart(std::exchange(restart_, false));
    return job_.emit(std::move(step), std::move(runs), more);
  }

  const FileJob& job_;
  capture::Progress& progress_;
  LineSource& source_;
  ContentChecker checker_;
  SessionBuilder builder_;
  bool restart_;
  capture::Append unmoved_;  // A step that leaves the cursor before the block in hand.
};

}  // namespace

absl::StatusOr<FileOutcome> CaptureFile(const FileJob& job, capture::Progress& progress) {
  using enum ResumePoint::Verdict;
  const SessionFile& file = job.file;
  ABSL_ASSIGN_OR_RETURN(LineSource source, LineSource::Open(file.path, file.stamp.size()));
  ABSL_ASSIGN_OR_RETURN(ResumePoint point, FindResumePoint(progress, file.stamp, source));
  if (point.verdict == kLesserCopy) return FileOutcome::kSettled;
  if (job.rules.paused) {
    ABSL_ASSIGN_OR_RETURN(const bool older, LimitToBeforePause(job, progress, source));
    if (!older) return FileOutcome::kSettled;
  }

  const capture::Marks::Mark* history = job.rules.history.Find(file.key());
  const bool restart =
      point.verdict == kRewritten || (history == nullptr && progress.cursor().history_skipped());
  capture::Progress fresh = NewProgress(*file.format, file.name);
  if (restart) {
    fresh.set_revision(progress.revision());
    fresh.mutable_session()->set_id(progress.session().id());
    point.checker = ContentChecker();
  }
  ABSL_ASSIGN_OR_RETURN(const auto held, CheckFolders(job, restart ? fresh : progress));
  if (held) return *held;
  if (restart) progress = std::move(fresh);

  std::optional<uint64_t> history_end = 0;
  if (history != nullptr) {
    ABSL_ASSIGN_OR_RETURN(history_end, LocateMark(*history, source));
    if (!history_end || *history_end > point.checker.offset()) {
      progress.mutable_cursor()->set_history_skipped(true);
    }
  }
  LineFilter filter(job.rules, *file.format, progress, history_end.value_or(0),
                    history_end ? 0 : job.rules.history.time_ms);
  return FileScan(job, progress, source, std::move(point.checker), restart).Run(filter);
}

capture::Append NextStep(capture::Progress& progress) {
  capture::Append step = StepAt(progress);
  progress.set_revision(progress.revision() + 1);
  return step;
}

}  // namespace yoke
