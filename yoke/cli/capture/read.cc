// yield session read.

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/refusal.h"
#include "base/text.h"
#include "relay/capture/stored_session.h"
#include "yoke/api/capture/capture.pb.h"
#include "yoke/cli/capture/connection.h"
#include "yoke/cli/capture/wording.h"
#include "yoke/cli/command.h"
#include "yoke/client/capture/uplink.h"

namespace yoke {
namespace {

using capture::Entry;

constexpr size_t kToolCharacters = 200;

// Further lines are indented, so that no text can pass for another speaker's.
void PrintEntry(const Entry& entry, bool full, Terminal& out) {
  std::string label = "tool: ";
  std::string_view text = absl::StripAsciiWhitespace(entry.text());
  bool brief = !full;
  if (entry.kind() == Entry::USER || entry.kind() == Entry::ASSISTANT) {
    label = entry.kind() == Entry::USER ? "user: " : "assistant: ";
    brief = false;
  } else if (entry.kind() == Entry::TOOL_CALL) {
    absl::StrAppend(&label, OneLine(entry.tool()), " ");
    if (full) text = entry.input();
  } else if (entry.kind() == Entry::TOOL_RESULT) {
    absl::StrAppend(&label, entry.failed() ? "failed: " : "-> ");
  } else {
    label = "note: ";
  }
  const bool spoken = entry.kind() == Entry::USER || entry.kind() == Entry::ASSISTANT;
  out.Write(label, spoken ? Style::kBold : Style::kDim);
  out.Line(brief ? Ellipsize(OneLine(Utf8Prefix(text, 20 * kToolCharacters)), kToolCharacters)
                 : absl::StrReplaceAll(text, {{"\n", "\n  "}}),
           spoken ? Style::kPlain : Style::kDim);
}

// Prints as it reads, since a session may be larger than memory.
absl::StatusOr<api::TranscriptText> Read(Context& context,
                                         const api::ReadTranscriptRequest& request) {
  if (request.raw() && context.json()) {
    return UsageError("--raw prints the file's own bytes, which need not be JSON.",
                      "Leave out --json or --raw.");
  }
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  api::GetCapturedSessionRequest lookup;
  lookup.set_id(request.id());
  ABSL_ASSIGN_OR_RETURN(const auto outline,
                        context.Call<api::CapturedOutline>("capture.session.get", lookup));
  const capture::Session& session = outline.session();
  const std::vector<capture::Turn> turns(outline.turns().begin(), outline.turns().end());
  const ByteRange range = request.has_turn() ? RangeOfTurn(turns, request.turn()) : ByteRange();
  if (range.begin == range.end) {
    return Refusal(
        "turn_not_found",
        absl::StrCat("Session ", session.id(), " has ", CountOf(std::ssize(turns), "turn"),
                     ", and no turn ", request.turn(), "."),
        "Turns count from 1. See them all with: yield session read " + ShellQuote(session.id()),
        absl::StatusCode::kNotFound);
  }
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  ClientUplink store(*client);
  Terminal& out = context.out();
  api::TranscriptText text;
  *text.mutable_session() = session;
  if (request.raw()) {
    ABSL_RETURN_IF_ERROR(
        ReadStoredLines(store, session.id(), range, [&](uint64_t, std::string_view lines) {
          out.Raw(lines).Flush();
          return out.status();
        }));
    return text;
  }
  int turn = 0;
  ABSL_RETURN_IF_ERROR(ReadStoredEntries(store, session, turns, range, [&](Entry& entry) {
    if (context.json()) {
      *text.add_entries() = std::move(entry);
      return absl::OkStatus();
    }
    if (std::exchange(turn, entry.turn()) != entry.turn()) {
      out.Line(absl::StrCat("--- turn ", turn), Style::kDim);
    }
    PrintEntry(entry, request.full(), out);
    if (out.text().size() > size_t{1} << 16) out.Flush();
    return out.status();
  }));
  return text;
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running(
        "yield session read", "Print a session, or one turn of it", &Read,
        +[](const api::TranscriptText&, Terminal&) {}),
});

}  // namespace
}  // namespace yoke
