#include "yoke/cli/snapshots/render.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/snapshot/line_diff.h"
#include "yoke/engine/sessions/short_id.h"

namespace yoke {
namespace {

constexpr int kLeftOutShown = 10;
constexpr size_t kTextShown = 400;

std::string Count(int64_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string When(const google::protobuf::Timestamp& time) {
  return FormatRelative(FromTimestamp(time), absl::Now());
}

std::string_view Reason(std::string_view code) {
  constexpr std::pair<std::string_view, std::string_view> kReasons[] = {
      {"too_large", "over 100 MiB"},
      {"over_budget", "over the budget"},
      {"nested_repository", "the files of a nested repository"},
      {"paused", "written while capture was paused"},
      {"refused_by_git", "git cannot add it"},
      {"outside_sparse_checkout", "outside the sparse checkout"}};
  for (const auto& [known, words] : kReasons) {
    if (known == code) return words;
  }
  return code;
}

std::string Change(const api::FileTurn& turn, const api::FileHistory& history) {
  return absl::StrCat(turn.change(),
                      turn.path() == history.path() ? "" : " " + OneLine(turn.path()),
                      turn.indirect() ? " (indirect)" : "");
}

// Returns whether there are any turns.
bool Introduce(const api::FileHistory& history, Terminal& out) {
  const std::string path = history.path().empty() ? "this repository" : OneLine(history.path());
  if (history.line() == 0) {
    if (history.turns().empty()) out.Line(absl::StrCat("No captured turn changed ", path, "."));
  } else if (!history.line_found()) {
    out.Line(
        absl::StrCat("No snapshot shows a turn writing line ", history.line(), " of ", path, "."));
    if (!history.turns().empty())
      out.Line("These turns wrote the file, and have no snapshot:").Line();
  }
  return !history.turns().empty();
}

void MentionOlder(const api::FileHistory& history, Terminal& out) {
  if (history.older_turns() == 0) return;
  out.Line(absl::StrCat(Count(history.older_turns(), "older turn"), "; see more with --limit."),
           Style::kDim);
}

}  // namespace

std::string DescribeLeftOut(const api::Snapshot& snapshot) {
  std::vector<std::string> named;
  for (const api::LeftOutFile& file : snapshot.left_out()) {
    if (named.size() == kLeftOutShown) break;
    named.push_back(absl::StrCat(OneLine(file.path()), " (", Reason(file.reason()), ")"));
  }
  const int64_t more = snapshot.left_out_count() - static_cast<int64_t>(named.size());
  return absl::StrCat(absl::StrJoin(named, ", "),
                      more > 0 ? absl::StrCat(" and ", more, " more") : "");
}

void RenderWhy(const api::FileHistory& history, Terminal& out) {
  if (!Introduce(history, out)) return;
  const auto field = [&](std::string_view name, std::string_view text) {
    if (!text.empty()) out.Write(name, Style::kDim).Line(Ellipsize(OneLine(text), kTextShown));
  };
  for (const api::FileTurn& turn : history.turns()) {
    if (&turn != &history.turns(0)) out.Line();
    out.Write(absl::StrCat(ShortSessionId(turn.session_id()), " turn ", turn.turn()), Style::kBold)
        .Write(absl::StrCat("  ", When(turn.time()), "  ", turn.agent(), "  "))
        .Line(Change(turn, history), turn.indirect() ? Style::kWarning : Style::kPlain);
    field("  prompt:  ", turn.prompt());
    field("  summary: ", turn.summary());
    const int64_t more = turn.other_file_count() - turn.other_files_size();
    field("  also:    ", absl::StrCat(absl::StrJoin(turn.other_files(), ", "),
                                      more > 0 ? absl::StrCat(" and ", more, " more") : ""));
  }
  MentionOlder(history, out);
}

void RenderFileTurns(const api::FileHistory& history, Terminal& out) {
  if (!Introduce(history, out)) return;
  std::vector<Row> rows;
  for (const api::FileTurn& turn : history.turns()) {
    rows.push_back({When(turn.time()),
                    ShortSessionId(turn.session_id()),
                    absl::StrCat(turn.turn()),
                    turn.agent(),
                    {Change(turn, history), turn.indirect() ? Style::kWarning : Style::kPlain},
                    turn.snapshot_id().empty() ? "-" : turn.snapshot_id().substr(0, 8)});
  }
  out.Table({"WHEN", "SESSION", "TURN", "AGENT", "CHANGE", "SNAPSHOT"}, rows);
  MentionOlder(history, out);
}

// `git apply` skips the notes between the patches.
void RenderTurnDiff(const api::TurnDiff& diff, Terminal& out) {
  const auto note = [&](std::string_view text) { out.Line(absl::StrCat("# ", text), Style::kDim); };
  if (diff.files().empty())
    note(absl::StrCat("Turn ", diff.snapshot().turn(), " changed no file."));
  for (const api::FileDiff& file : diff.files()) {
    if (file.indirect())
      note(absl::StrCat(OneLine(file.path()), ": indirect, not written by this session"));
    if (file.too_large())
      note(absl::StrCat(OneLine(file.path()), ": ", file.change(), ", too large to show"));
    if (!out.is_terminal()) {
      out.Raw(file.patch());
      continue;
    }
    bool header = true;
    for (const std::string_view line : SplitLines(file.patch())) {
      header = header && !line.starts_with("@@");
      out.Write(line, header           ? Style::kBold
                      : line[0] == '+' ? Style::kGood
                      : line[0] == '-' ? Style::kBad
                                       : Style::kPlain);
    }
  }
  if (diff.more_files() > 0) note(absl::StrCat(Count(diff.more_files(), "more file"), " changed."));
  if (diff.snapshot().left_out_count() > 0) note("Left out: " + DescribeLeftOut(diff.snapshot()));
}

void RenderRestored(const api::RestoredSnapshot& restored, Terminal& out) {
  const api::Snapshot& snapshot = restored.snapshot();
  out.Write(absl::StrCat("Restored ", Count(snapshot.files(), "file"), " from ",
                         snapshot.turn() > 0 ? absl::StrCat("turn ", snapshot.turn(), ", ") : "",
                         When(snapshot.taken_at()), ", into "))
      .Line(restored.directory(), Style::kBold);
  if (!snapshot.head().empty()) {
    out.Line(absl::StrCat("The checkout was at commit ", snapshot.head().substr(0, 12),
                          snapshot.branch().empty() ? "" : " on " + OneLine(snapshot.branch()),
                          "."));
  }
  if (snapshot.left_out_count() > 0)
    out.Line("Left out: " + DescribeLeftOut(snapshot), Style::kWarning);
}

void RenderCollected(const api::CollectedSnapshots& collected, Terminal& out) {
  out.Line(absl::StrCat(collected.dry_run() ? "Would remove " : "Removed ",
                        Count(collected.removed_snapshots(), "snapshot"), ", freeing ",
                        FormatBytes(collected.freed_bytes()), "."));
  out.Line(absl::StrCat("Keeping ", Count(collected.kept_snapshots(), "snapshot"), " in ",
                        FormatBytes(collected.kept_bytes()), ", of which ",
                        FormatBytes(collected.protected_bytes()),
                        " are pinned or a session's last."));
}

}  // namespace yoke
