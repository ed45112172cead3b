#include "yoke/cli/handoffs/render.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/handoffs/states.h"

namespace yoke {
namespace {

using namespace handoff_state;  // NOLINT(google-build-using-namespace)

std::string When(const google::protobuf::Timestamp& time) {
  return FormatRelative(FromTimestamp(time), absl::Now());
}

Cell State(const api::Handoff& handoff) {
  const std::string& state = handoff.state();
  if (state == kWaiting) return {"needs " + handoff.giver(), Style::kWarning};
  if (state == kFailed) return {state, Style::kBad};
  if (state == kDone) return {handoff.has_pulled_at() ? "pulled" : "done", Style::kGood};
  return {state, state == kOpen || state == kTaken ? Style::kPlain : Style::kDim};
}

std::string Session(const api::Handoff& handoff) {
  if (handoff.session_id().empty()) return "no conversation";
  return absl::StrCat("\"", Ellipsize(OneLine(handoff.title()), 60), "\" (", handoff.agent(), ", ",
                      handoff.turns(), handoff.turns() == 1 ? " turn)" : " turns)");
}

void Notes(const google::protobuf::RepeatedPtrField<std::string>& notes, Terminal& out) {
  for (const std::string& note : notes) out.Line(note, Style::kWarning);
}

void Paragraph(std::string_view label, std::string_view text, Terminal& out) {
  if (text.empty()) return;
  out.Write(label, Style::kBold).Line(absl::StrReplaceAll(text, {{"\n", "\n  "}}));
}

void Step(std::string_view label, const std::string& command, Terminal& out) {
  out.Write(label).Line(command, Style::kBold);
}

}  // namespace

void RenderGiven(const api::GivenHandoff& given, Terminal& out) {
  const api::Handoff& handoff = given.handoff();
  out.Line(absl::StrCat("Handed off the files of ", handoff.project(), " with ", Session(handoff),
                        handoff.to().empty() ? "" : " to ", handoff.to(), "."));
  Notes(given.notes(), out);
  out.Line(handoff.to_device().empty() ? "Where it goes on, run `yield take` with this link:"
                                       : "It runs there unattended; your inbox will tell you.");
  out.Line(handoff.link(), Style::kBold);
}

void RenderTaken(const api::TakenHandoff& taken, Terminal& out) {
  const api::Handoff& handoff = taken.handoff();
  out.Line(absl::StrCat("Took ", handoff.project(), " from ", handoff.giver(), " into ",
                        taken.directory(), "."));
  Paragraph("Task: ", handoff.task(), out);
  Notes(taken.notes(), out);
  if (taken.resume_command().empty()) {
    Step("Carry on there: ", "cd " + ShellQuote(taken.directory()), out);
  } else {
    out.Line(
        absl::StrCat("Resume ", Session(handoff), taken.converted() ? ", retold as text:" : ":"));
    Step("  ", taken.resume_command(), out);
  }
  out.Line("When it is finished, in that folder: yield done \"RESULT\"");
}

void RenderReported(const api::GivenHandoff& reported, Terminal& out) {
  const api::Handoff& handoff = reported.handoff();
  out.Line(absl::StrCat("Sent the files, and told ", handoff.giver(), " that it ",
                        handoff.state() == kDone ? "is done." : "waits on them."));
  Notes(reported.notes(), out);
  Step("In the original: ", "yield pull " + handoff.link(), out);
}

void RenderPulled(const api::PulledHandoff& pulled, Terminal& out) {
  const api::Handoff& handoff = pulled.handoff();
  Paragraph(handoff.taker() + ": ", handoff.message(), out);
  Notes(pulled.notes(), out);
  const std::string changes = pulled.changes().empty() ? "" : " (" + pulled.changes() + ")";
  if (!pulled.branch().empty()) {
    out.Line(absl::StrCat("The result is on branch ", pulled.branch(), changes, "."));
    Step("Your files are as they were. To see it: ", "git log -p HEAD.." + pulled.branch(), out);
  } else if (pulled.patch().empty()) {
    out.Line("No file changed, so there is no patch.");
  } else {
    out.Line(absl::StrCat("Wrote a patch against the files as they were handed off", changes, "."));
    Step("At the top of the checkout: ", "git apply " + ShellQuote(pulled.patch()), out);
  }
}

void RenderHandoffs(const api::HandoffList& list, Terminal& out) {
  if (list.handoffs().empty()) {
    out.Line("No handoffs are open. Closed ones: yield handoffs --all");
    return;
  }
  std::vector<Row> rows;
  rows.reserve(list.handoffs_size());
  for (const api::Handoff& handoff : list.handoffs()) {
    rows.push_back(
        {handoff.id(), State(handoff), When(handoff.changed_at()), handoff.project(),
         handoff.giver(), handoff.to().empty() ? handoff.giver() : handoff.to(),
         Ellipsize(OneLine(handoff.task().empty() ? handoff.title() : handoff.task()), 40),
         handoff.next_command()});
  }
  out.Table({"ID", "STATE", "SINCE", "PROJECT", "FROM", "TO", "TASK", "NEXT"}, rows);
}

void RenderShown(const api::ShownHandoff& shown, Terminal& out) {
  const api::Handoff& handoff = shown.handoff();
  std::vector<Row> rows = {
      {"Link", handoff.link()},
      {"State", State(handoff)},
      {"Given", absl::StrCat("by ", handoff.giver(), handoff.to().empty() ? "" : " to ",
                             handoff.to(), ", ", When(handoff.created_at()))},
      {"Files", absl::StrCat(handoff.project(), handoff.branch().empty() ? "" : ", branch ",
                             handoff.branch())},
      {"Session", Session(handoff)},
      {"Expiry", When(handoff.expires_at())}};
  if (!handoff.taker_id().empty()) {
    rows.push_back({"Taken", absl::StrCat("by ", handoff.taker(), " on ", handoff.taker_machine(),
                                          handoff.taker_folder().empty() ? "" : ", into ",
                                          handoff.taker_folder())});
  }
  out.Table({}, rows);
  if (!shown.conversation().messages().empty()) out.Line();
  for (const api::HandoffConversation::Message& message : shown.conversation().messages()) {
    Paragraph(message.from_user() ? "user: " : "assistant: ", message.text(), out);
  }
  out.Line();
  Paragraph("Task: ", handoff.task(), out);
  const bool stopped = handoff.state() == kWaiting || handoff.state() == kFailed;
  Paragraph(stopped ? "It stopped: " : "Result: ", handoff.message(), out);
  if (!handoff.resume_command().empty() && handoff.state() != kDone) {
    Step(absl::StrCat("Resume it on ", handoff.taker_machine(), ": "), handoff.resume_command(),
         out);
  }
  if (stopped && !handoff.next_command().empty()) {
    if (!handoff.result_snapshot_id().empty()) {
      Step("Fetch its files so far: ", "yield pull " + handoff.id(), out);
    }
    Step("Give it up: ", "yield cancel " + handoff.id(), out);
  } else if (!handoff.next_command().empty()) {
    Step("Next: ", handoff.next_command(), out);
  }
}

void RenderChanged(const api::Handoff& handoff, Terminal& out) {
  out.Write(absl::StrCat("Handoff ", handoff.id(), " is ", handoff.state()));
  const bool over = handoff.state() == kCancelled || handoff.state() == kExpired;
  out.Line(over ? "." : absl::StrCat(", and expires ", When(handoff.expires_at()), "."));
}

}  // namespace yoke
