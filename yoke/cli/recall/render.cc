#include "yoke/cli/recall/render.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/recall/session_text.h"

namespace yoke {
namespace {

using Sessions = google::protobuf::RepeatedPtrField<api::RecalledSession>;

std::string Ago(const google::protobuf::Timestamp& time) {
  if (time.seconds() == 0) return "-";
  return FormatRelative(std::min(FromTimestamp(time), absl::Now()), absl::Now());
}

std::string Title(const api::RecalledSession& session, size_t width) {
  return Ellipsize(OneLine(session.title()), width);
}

std::string Place(const api::RecalledSession& session) {
  return absl::StrCat(
      session.repository().empty() ? Basename(session.folder()) : session.repository(),
      session.here() ? "" : " on " + session.machine());
}

Cell State(const api::RecalledSession& session) {
  if (session.state() == "waiting") return {"waiting on you", Style::kWarning};
  if (session.state() == "running") return {"running", Style::kGood};
  return {session.state(), session.state() == "ended" ? Style::kDim : Style::kPlain};
}

// The shortest form of each id that tells it from the others that are shown.
std::vector<std::string_view> ShownIds(const Sessions& sessions) {
  std::vector<std::string_view> ids;
  for (const api::RecalledSession& session : sessions) ids.push_back(ShortSessionId(session.id()));
  std::vector<std::string_view> sorted = ids;
  std::ranges::sort(sorted);
  for (int i = 0; i < sessions.size(); ++i) {
    if (std::ranges::equal_range(sorted, ids[i]).size() > 1) ids[i] = sessions[i].id();
  }
  return ids;
}

// refund (prompt, turn 3), slow as "latency" (title)
std::string Why(const api::SearchMatch& match) {
  const std::string words =
      absl::StrJoin(match.words(), ", ", [](std::string* out, const api::SearchMatch::Word& word) {
        absl::StrAppend(out, word.word());
        if (!absl::EqualsIgnoreCase(word.word(), word.found())) {
          absl::StrAppend(out, " as \"", word.found(), "\"");
        }
        absl::StrAppend(out, " (", word.field(),
                        word.turn() == 0 ? "" : absl::StrCat(", turn ", word.turn()), ")");
      });
  return absl::StrCat("matched ", match.subagent_id().empty() ? "" : "in a subagent: ", words);
}

void RenderCandidates(const Sessions& sessions, Terminal& out) {
  const std::vector<std::string_view> ids = ShownIds(sessions);
  for (int i = 0; i < sessions.size(); ++i) {
    const api::RecalledSession& session = sessions[i];
    out.Write(absl::StrCat(i + 1, ". ")).Line(Title(session, 90), Style::kBold);
    out.Line("   " + OneLine(absl::StrJoin({std::string(ids[i]), session.agent(), Place(session),
                                            Ago(session.active_at())},
                                           " · ")),
             Style::kDim);
    if (!session.has_match()) continue;
    out.Line("   " + Why(session.match()));
    const std::string& excerpt = session.match().excerpt();
    if (session.match().turn() > 0 && excerpt != session.title()) out.Line("   > " + excerpt);
  }
}

void RenderSpeech(std::string_view speaker, std::string_view text, Terminal& out) {
  if (text.empty()) return;
  out.Write(speaker, Style::kBold).Line(absl::StrReplaceAll(text, {{"\n", "\n  "}}));
}

}  // namespace

void RenderPs(const api::PsResult& result, Terminal& out) {
  if (!result.needs_you().empty()) {
    out.Line("NEEDS YOU", Style::kWarning);
    for (const api::NeedsYou& entry : result.needs_you()) {
      out.Write("  " + OneLine(entry.text())).Line("  " + Ago(entry.since()), Style::kDim);
      out.Line("    " + entry.command(), Style::kBold);
    }
    out.Line();
  }
  if (result.sessions().empty()) {
    out.Line("No sessions to list. Those that ended are shown only with --all.");
    return;
  }
  const std::vector<std::string_view> ids = ShownIds(result.sessions());
  std::vector<Row> rows;
  for (const api::RecalledSession& session : result.sessions()) {
    const std::string files = absl::StrJoin(session.recent_files(), ", ");
    rows.push_back({ids[rows.size()], State(session), Ago(session.state_since()), session.agent(),
                    Place(session), Title(session, 36), Ellipsize(files, 48)});
  }
  out.Table({"ID", "STATE", "SINCE", "AGENT", "REPOSITORY", "TITLE", "FILES"}, rows);
}

void RenderSearch(const api::SearchResult& result, Terminal& out) {
  if (result.sessions().empty()) out.Line("No session matches. What is captured: yield status");
  RenderCandidates(result.sessions(), out);
}

void RenderContinue(const api::ContinueResult& result, Terminal& out) {
  RenderCandidates(result.sessions(), out);
  for (const api::RecentTurns::Turn& turn : result.last_turns()) {
    out.Line().Line(absl::StrCat("Turn ", turn.number()), Style::kDim);
    RenderSpeech("user: ", turn.prompt(), out);
    RenderSpeech("assistant: ", turn.answer(), out);
    RenderSpeech("wrote: ", absl::StrJoin(turn.files(), ", "), out);
  }
  out.Line();
  for (const std::string& note : result.notes()) out.Line(note);
  if (result.folder().empty()) return;
  out.Line(absl::StrCat("Continue ", result.picked(), " in ", result.folder(),
                        result.restored() ? ", restored from its last snapshot:" : ":"));
  const std::string& resume = result.resume_command();
  out.Line("  " + (resume.empty() ? "cd " + ShellQuote(result.folder()) : resume), Style::kBold);
}

}  // namespace yoke
