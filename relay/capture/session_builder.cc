#include "relay/capture/session_builder.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/text.h"
#include "relay/capture/content_check.h"

namespace yoke {
namespace {

using capture::Entry;
using capture::Session;
using capture::Turn;

constexpr size_t kMaxPrompt = 256 << 10;
constexpr size_t kMaxAnswer = 64 << 10;
constexpr size_t kMaxPath = 4096;
constexpr size_t kMaxLabel = 300;
constexpr size_t kTitleCharacters = 100;
constexpr int kMaxFiles = 1000;
constexpr int kMaxCommands = 100;
constexpr int kMaxOpenCalls = 200;
constexpr int64_t kMaxTokens = int64_t{1} << 32;  // Keeps sums from overflowing.

// PostgreSQL's text cannot hold a NUL.
std::string Kept(std::string_view text, size_t max_bytes) {
  text = Utf8Prefix(text, max_bytes);
  if (text.find('\0') == std::string_view::npos) return std::string(text);
  return absl::StrReplaceAll(text, {{std::string_view("\0", 1), "\uFFFD"}});
}

}  // namespace

capture::Progress NewProgress(const TranscriptFormat& format, const TranscriptName& name) {
  capture::Progress progress;
  progress.mutable_name()->set_harness(format.harness);
  progress.mutable_name()->set_id(name.id);
  Session& session = *progress.mutable_session();
  session.set_id(name.id);
  session.set_harness(format.harness);
  session.set_conversation_id(name.conversation_id);
  session.set_parent_id(name.parent_id);
  session.set_origin_id(name.origin_id);
  session.set_state(Session::IDLE);
  return progress;
}

SessionBuilder::SessionBuilder(const TranscriptFormat& format, capture::Progress& progress,
                               std::vector<Entry>* entries)
    : format_(format),
      session_(*progress.mutable_session()),
      turn_(*progress.mutable_last_turn()),
      scan_(*progress.mutable_cursor()->mutable_scan()),
      entries_(entries) {}

void SessionBuilder::Read(const JsonLineParser::Result& line, int64_t offset) {
  if (line.damaged) session_.set_damaged_lines(session_.damaged_lines() + 1);
  if (!line.object.exists()) return;
  offset_ = offset;
  inherited_ = false;
  if (const int64_t time = LineTimeMs(line.object); time > 0) {
    scan_.set_time_ms(time);
    if (session_.started_ms() == 0) session_.set_started_ms(time);
    if (session_.active_ms() == 0) session_.set_active_ms(time);
  }
  if (!format_.read(line.object, *this) && !line.damaged) {
    session_.set_unknown_lines(session_.unknown_lines() + 1);
  }
}

void SessionBuilder::Flush(capture::Append& step) {
  for (Turn& turn : earlier_turns_) *step.add_turns() = std::move(turn);
  earlier_turns_.clear();
  if (std::exchange(turn_changed_, false)) *step.add_turns() = turn_;
  for (auto& [id, response] : responses_) *step.add_responses() = std::move(response);
  responses_.clear();
}

bool SessionBuilder::in_turn() const {
  return !scan_.last_turn_dropped() && turn_.number() > 0 && turn_.outcome() == Turn::OPEN;
}

int64_t SessionBuilder::Note(std::string_view name) const {
  const auto note = scan_.notes().find(name);
  return note == scan_.notes().end() ? 0 : note->second;
}

void SessionBuilder::SetNote(std::string_view name, int64_t value) {
  (*scan_.mutable_notes())[name] = value;
}

void SessionBuilder::SetFolder(std::string_view folder) {
  if (!folder.empty() && folder != session_.folder()) session_.set_folder(Kept(folder, kMaxPath));
}

void SessionBuilder::SetBranch(std::string_view branch) {
  if (!branch.empty() && branch != session_.branch()) session_.set_branch(Kept(branch, kMaxLabel));
}

void SessionBuilder::SetModel(std::string_view model) {
  if (!model.empty() && model != session_.model()) session_.set_model(Kept(model, kMaxLabel));
}

void SessionBuilder::SetTitle(std::string_view title, TitleRank rank) {
  const int wanted = static_cast<int>(rank);
  if (wanted < scan_.title_rank() || (rank == TitleRank::kPrompt && scan_.title_rank() > 0)) return;
  std::string line = OneLine(Utf8Prefix(absl::StripAsciiWhitespace(title), 8 * kTitleCharacters));
  if (line.empty()) return;
  session_.set_title(Ellipsize(line, kTitleCharacters));
  scan_.set_title_rank(wanted);
}

void SessionBuilder::SetParent(std::string_view id) {
  if (!id.empty() && id != session_.conversation_id()) session_.set_parent_id(Kept(id, kMaxLabel));
}

void SessionBuilder::SetOrigin(std::string_view id) {
  if (!id.empty() && id != session_.conversation_id()) session_.set_origin_id(Kept(id, kMaxLabel));
}

void SessionBuilder::DropTurn() {
  if (!in_turn()) return;
  session_.set_turn_count(turn_.number() - 1);
  if (session_.turn_count() == 0 && scan_.title_rank() == static_cast<int>(TitleRank::kPrompt)) {
    scan_.set_title_rank(0);
  }
  turn_.Clear();
  turn_changed_ = false;
  scan_.set_last_turn_dropped(true);
  scan_.set_turn_announced(false);
  SetState(Session::IDLE);
}

void SessionBuilder::AnnounceTurn() {
  if (inherited_) return;
  if (!scan_.prompt_provisional() || scan_.turn_announced()) SupersedeTurn();
  scan_.set_turn_announced(true);
}

void SessionBuilder::Prompt(std::string_view text, PromptKind kind) {
  text = absl::StripAsciiWhitespace(text);
  if (wants_entries()) {
    const uint64_t hash = StableHash(text);
    // A prompt's provisional and confirmed forms are one entry.
    const bool provisional = kind == PromptKind::kProvisional;
    const bool shown = shown_prompt_ == (provisional ? hash : ~hash);
    shown_prompt_ = shown ? 0 : provisional ? ~hash : hash;
    shown_answer_ = 0;
    if (!shown) AddEntry(kind == PromptKind::kAutomatic ? Entry::NOTICE : Entry::USER, text);
  }
  if (inherited_) return;
  const bool unanswered = in_turn() && scan_.prompt_provisional();
  if (in_turn() && scan_.turn_announced() && !unanswered && !turn_.prompt().empty()) {
    if (kind == PromptKind::kTyped) ExtendPrompt(text);
    return;
  }
  if (unanswered) {
    if (turn_.number() == 1 && scan_.title_rank() == static_cast<int>(TitleRank::kPrompt)) {
      scan_.set_title_rank(0);
    }
  } else if (!in_turn() || !scan_.turn_announced()) {
    if (in_turn()) SupersedeTurn();
    OpenTurn();
  }
  Turn& turn = WorkingTurn();
  turn.set_automatic(kind == PromptKind::kAutomatic);
  turn.set_prompt(turn.automatic() ? "" : Kept(text, kMaxPrompt));
  scan_.set_prompt_provisional(kind == PromptKind::kProvisional);
  SetTitle(turn.prompt(), TitleRank::kPrompt);
}

void SessionBuilder::Steer(std::string_view text) {
  if (text.empty()) return;
  AddEntry(Entry::USER, text);
  if (!inherited_ && in_turn()) ExtendPrompt(text);
}

void SessionBuilder::ExtendPrompt(std::string_view text) {
  const std::string_view gap = turn_.prompt().empty() ? "" : "\n\n";
  WorkingTurn().set_prompt(Kept(absl::StrCat(turn_.prompt(), gap, text), kMaxPrompt));
}

void SessionBuilder::Answer(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.empty()) return;
  if (wants_entries()) {
    const uint64_t hash = StableHash(text);
    if (std::exchange(shown_answer_, hash) != hash) AddEntry(Entry::ASSISTANT, text);
  }
  if (!inherited_) WorkingTurn().set_final_message(Kept(text, kMaxAnswer));
}

void SessionBuilder::Think() {
  if (!inherited_) WorkingTurn();
}

void SessionBuilder::Call(const ToolCall& call) {
  if (Entry* entry = AddEntry(Entry::TOOL_CALL, call.subject)) {
    entry->set_tool(call.tool);
    entry->set_call_id(call.id);
    entry->set_input(call.input.is_string() ? std::string(call.input.text()) : call.input.Dump());
    if (call.subject.empty()) entry->set_text(entry->input());
    shown_answer_ = 0;
  }
  if (inherited_) return;
  WorkingTurn();
  if (scan_.calls_size() == kMaxOpenCalls) scan_.mutable_calls()->DeleteSubrange(0, 1);
  capture::ScanState::Call& open = *scan_.add_calls();
  open.set_id(Kept(call.id, kMaxLabel));
  open.set_question(call.question);
  for (const std::string& path : call.writes) {
    if (open.writes_size() < kMaxFiles) open.add_writes(Kept(path, kMaxPath));
  }
  if (call.question) {
    SetState(Session::WAITING);
    session_.set_waiting_for(Kept(call.subject.empty() ? call.tool : call.subject, kMaxLabel));
  }
}

void SessionBuilder::Result(std::string_view call_id, JsonValue content, CallResult result) {
  if (wants_entries()) {
    Entry& entry = *AddEntry(Entry::TOOL_RESULT, ContentText(content));
    entry.set_call_id(call_id);
    entry.set_failed(result == CallResult::kFailed);
  }
  auto& calls = *scan_.mutable_calls();
  const auto found = std::ranges::find(calls, call_id, &capture::ScanState::Call::id);
  if (inherited_ || found == calls.end()) return;
  const capture::ScanState::Call call = std::move(*found);
  calls.erase(found);
  WorkingTurn();
  if (result != CallResult::kSucceeded) return;
  for (const std::string& path : call.writes()) Wrote(path);
}

void SessionBuilder::Wrote(std::string_view path) {
  if (inherited_ || path.empty()) return;
  const bool relative = !path.starts_with('/') && session_.folder().starts_with('/');
  if (path.starts_with("./")) path.remove_prefix(2);
  const std::string full = Kept(relative ? JoinPath(session_.folder(), path) : path, kMaxPath);
  // A background command may report after its turn has ended, which does not open it again.
  auto& files = *(turn_.number() > 0 ? turn_ : WorkingTurn()).mutable_files();
  turn_changed_ = true;
  const auto known = std::ranges::find(files, full, &capture::WrittenFile::path);
  if (known == files.end() && files.size() == kMaxFiles) return;
  capture::WrittenFile& file = known == files.end() ? *files.Add() : *known;
  file.set_path(full);
  file.set_time_ms(time_ms());
}

void SessionBuilder::Ran(std::string_view command) {
  if (inherited_ || command.empty()) return;
  Turn& turn = turn_.number() > 0 ? turn_ : WorkingTurn();
  std::string kept = Kept(command, kMaxLabel);
  if (turn.commands_size() == kMaxCommands ||
      std::ranges::find(turn.commands(), kept) != turn.commands().end()) {
    return;
  }
  turn.add_commands(std::move(kept));
  turn_changed_ = true;
}

void SessionBuilder::Notice(std::string_view text) {
  if (!text.empty()) AddEntry(Entry::NOTICE, text);
}

void SessionBuilder::EndTurn(Turn::Outcome outcome, std::string_view error,
                             int64_t limit_resets_ms) {
  Notice(error);
  if (inherited_) return;
  if (!error.empty()) WorkingTurn();
  if (in_turn()) {
    session_.set_active_ms(time_ms());
    turn_.set_error(Kept(error, kMaxPath));
    turn_.set_limit_resets_ms(limit_resets_ms);
  }
  CloseTurn(outcome);
}

// The turn ended with its latest activity.
void SessionBuilder::CloseTurn(Turn::Outcome outcome) {
  scan_.set_turn_announced(false);
  if (!in_turn()) return;
  turn_.set_outcome(outcome);
  turn_.set_ended_ms(session_.active_ms());
  turn_changed_ = true;
  scan_.clear_calls();
  scan_.set_prompt_provisional(false);
  session_.set_usage_limited(outcome == Turn::USAGE_LIMIT);
  SetState(session_.headless() || !session_.parent_id().empty() ? Session::ENDED : Session::IDLE);
}

void SessionBuilder::EndSession() {
  SupersedeTurn();
  SetState(Session::ENDED);
}

void SessionBuilder::Count(const capture::Response& response) {
  capture::Response& kept = responses_[response.id()];
  const auto larger = [](int64_t a, int64_t b) { return std::min(std::max(a, b), kMaxTokens); };
  kept.set_id(response.id());
  kept.set_inherited(inherited_);
  if (kept.time_ms() == 0) kept.set_time_ms(time_ms());
  kept.set_model(response.model().empty() ? session_.model() : Kept(response.model(), kMaxLabel));
  kept.set_input_tokens(larger(kept.input_tokens(), response.input_tokens()));
  kept.set_output_tokens(larger(kept.output_tokens(), response.output_tokens()));
  kept.set_cache_write_tokens(larger(kept.cache_write_tokens(), response.cache_write_tokens()));
  kept.set_cache_read_tokens(larger(kept.cache_read_tokens(), response.cache_read_tokens()));
}

// Older files mark no end of a turn but the start of the next.
void SessionBuilder::SupersedeTurn() {
  const bool answered = !turn_.final_message().empty() && scan_.calls().empty();
  CloseTurn(answered ? Turn::COMPLETED : Turn::INTERRUPTED);
}

Turn& SessionBuilder::OpenTurn() {
  if (turn_changed_) earlier_turns_.push_back(std::move(turn_));
  turn_.Clear();
  do {
    session_.set_turn_count(session_.turn_count() + 1);
  } while (std::ranges::count(scan_.forgotten_turns(), session_.turn_count(),
                              &capture::ScanState::ForgottenTurn::number) > 0);
  scan_.set_last_turn_dropped(false);
  turn_.set_number(session_.turn_count());
  turn_.set_started_ms(time_ms());
  turn_.set_begin_offset(offset_);
  turn_.set_automatic(true);
  return turn_;
}

// The turn that the agent's activity on this line belongs to.
Turn& SessionBuilder::WorkingTurn() {
  if (turn_.number() == 0 || scan_.last_turn_dropped() || (scan_.turn_announced() && !in_turn())) {
    OpenTurn();
  }
  turn_changed_ = true;
  turn_.set_outcome(Turn::OPEN);
  turn_.clear_ended_ms();
  turn_.clear_error();
  turn_.clear_limit_resets_ms();
  if (turn_.folder() != session_.folder()) turn_.set_folder(session_.folder());
  if (turn_.model() != session_.model()) turn_.set_model(session_.model());
  scan_.set_prompt_provisional(false);
  session_.set_active_ms(time_ms());
  session_.set_usage_limited(false);
  const bool asking = std::ranges::any_of(scan_.calls(), &capture::ScanState::Call::question);
  SetState(asking ? Session::WAITING : Session::RUNNING);
  return turn_;
}

void SessionBuilder::SetState(Session::State state) {
  if (state == session_.state()) return;
  session_.set_state(state);
  session_.set_state_since_ms(time_ms());
  session_.clear_waiting_for();
}

Entry* SessionBuilder::AddEntry(Entry::Kind kind, std::string_view text) {
  if (entries_ == nullptr) return nullptr;
  Entry& entry = entries_->emplace_back();
  entry.set_kind(kind);
  entry.set_text(text);
  entry.set_time_ms(time_ms());
  entry.set_offset(offset_);
  return &entry;
}

std::string ContentText(JsonValue content) {
  std::string text(content.text());
  content.ForEachItem([&](JsonValue block) {
    const std::string_view part = block["text"].text();
    if (!part.empty()) absl::StrAppend(&text, text.empty() ? "" : "\n", part);
  });
  return text;
}

std::string_view TagText(std::string_view text, std::string_view tag) {
  const size_t open = text.find(absl::StrCat("<", tag, ">"));
  if (open == std::string_view::npos) return {};
  text.remove_prefix(open + tag.size() + 2);
  return absl::StripAsciiWhitespace(text.substr(0, text.find(absl::StrCat("</", tag, ">"))));
}

}  // namespace yoke
