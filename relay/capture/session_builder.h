// Folds what the lines of one file mean into a session, its turns and its usage. It does no I/O,
// and gives the same result however the file is cut into steps.

#ifndef YOKE_RELAY_CAPTURE_SESSION_BUILDER_H_
#define YOKE_RELAY_CAPTURE_SESSION_BUILDER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "relay/capture/capture.pb.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/json_line.h"
#include "relay/capture/transcript.h"

namespace yoke {

enum class TitleRank { kPrompt = 1, kGenerated, kChosen };

enum class PromptKind {
  kTyped,
  kAutomatic,
  kProvisional,  // Probably typed. A kTyped one that comes before any answer replaces it.
};

enum class CallResult { kSucceeded, kFailed, kUnknown };

struct ToolCall {
  std::string_view id;
  std::string_view tool;
  JsonValue input;
  std::string_view subject;         // What a reader wants to see of the input: a path, a command.
  std::vector<std::string> writes;  // Count once the call succeeds.
  bool question = false;            // Until it has a result, the session waits on the person.
};

// The start of a file that nothing has been read from.
capture::Progress NewProgress(const TranscriptFormat& format, const TranscriptName& name);

class SessionBuilder {
 public:
  // Advances the session, last turn and scan state in `progress`. With `entries`, it also lists
  // the conversation there, without turn numbers.
  SessionBuilder(const TranscriptFormat& format, capture::Progress& progress,
                 std::vector<capture::Entry>* entries = nullptr);

  void Read(const JsonLineParser::Result& line, int64_t offset);

  // Moves the turns and responses that are new or changed into `step`.
  void Flush(capture::Append& step);

  // The rest is for TranscriptFormat::read.

  const capture::Session& session() const { return session_; }
  int64_t time_ms() const { return scan_.time_ms(); }
  bool in_turn() const;
  bool wants_entries() const { return entries_ != nullptr; }

  // A number that is kept for the rest of the file. It starts as 0.
  int64_t Note(std::string_view name) const;
  void SetNote(std::string_view name, int64_t value);

  // Empty values change nothing.
  void SetFolder(std::string_view folder);
  void SetBranch(std::string_view branch);
  void SetModel(std::string_view model);
  void SetTitle(std::string_view title, TitleRank rank);
  void SetParent(std::string_view id);
  void SetOrigin(std::string_view id);
  void SetHeadless(bool headless) { session_.set_headless(headless); }

  // This line is a copy of another session's: it is shown, and belongs to no turn.
  void Inherit() { inherited_ = true; }
  // The turn that was just opened turns out to be such a copy.
  void DropTurn();

  // A turn begins, whose prompt may follow. Prompts until it ends are part of it.
  void AnnounceTurn();
  void Prompt(std::string_view text, PromptKind kind);
  void Steer(std::string_view text);  // Typed into the running turn.
  void Answer(std::string_view text);
  void Think();
  void Call(const ToolCall& call);
  void Result(std::string_view call_id, JsonValue content, CallResult result);
  void Wrote(std::string_view path);
  void Ran(std::string_view command);
  void Notice(std::string_view text);
  void EndTurn(capture::Turn::Outcome outcome, std::string_view error = "",
               int64_t limit_resets_ms = 0);
  void EndSession();

  // Fills in the time, and the model if that is empty. Of several with one id, the largest counts.
  void Count(const capture::Response& response);

 private:
  void SupersedeTurn();
  void CloseTurn(capture::Turn::Outcome outcome);
  capture::Turn& OpenTurn();
  capture::Turn& WorkingTurn();
  void ExtendPrompt(std::string_view text);
  void SetState(capture::Session::State state);
  capture::Entry* AddEntry(capture::Entry::Kind kind, std::string_view text);

  const TranscriptFormat& format_;
  capture::Session& session_;
  capture::Turn& turn_;
  capture::ScanState& scan_;
  std::vector<capture::Entry>* entries_;

  int64_t offset_ = 0;
  bool inherited_ = false;
  bool turn_changed_ = false;
  std::vector<capture::Turn> earlier_turns_;
  absl::flat_hash_map<int64_t, capture::Response> responses_;
  // Agents record one message in several forms, on neighbouring lines.
  uint64_t shown_prompt_ = 0;
  uint64_t shown_answer_ = 0;
};

// The text of a message's content: a string, or the `text` of each block, joined by newlines.
std::string ContentText(JsonValue content);

// What stands between <tag> and </tag>, trimmed. Empty if there is no such element.
std::string_view TagText(std::string_view text, std::string_view tag);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_SESSION_BUILDER_H_
