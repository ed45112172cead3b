// Codex's rollouts. The paginated dialect reports `item_completed` events, the legacy one
// `user_message` and its like, and a synthesised file has only the model's own items.

#include "relay/capture/transcript.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/registry.h"
#include "relay/capture/content_check.h"
#include "relay/capture/session_builder.h"

namespace yoke {
namespace {

using capture::Turn;

constexpr std::string_view kCreatedMs = "created_ms";
constexpr std::string_view kFirstOwnOrdinal = "first_own_ordinal";
constexpr std::string_view kReplay = "replay";
constexpr std::string_view kHasUsageRecords = "has_usage_records";
// A fork reports its parent's last reading until its own model has answered.
constexpr std::string_view kUnanswered = "unanswered";
constexpr std::string_view kTotalTokens = "total_tokens";
constexpr std::string_view kLimitResetsMs = "limit_resets_ms";

// Where a legacy fork or subagent stands. It opens with its parent's lines, and no line says where
// they end.
enum Replay { kOver = 0, kCertain, kPossible };

// The copy is written in one burst, in which no model can have answered.
constexpr int64_t kBurstMs = 1000;

std::optional<TranscriptName> Name(std::string_view path) {
  std::string_view id = Basename(path);
  if (!absl::ConsumePrefix(&id, "rollout-") || !absl::ConsumeSuffix(&id, ".jsonl")) {
    return std::nullopt;
  }
  constexpr size_t kTimeLength = sizeof("2026-01-01T00-00-00");
  if (id.size() > kTimeLength && id[10] == 'T') id.remove_prefix(kTimeLength);
  // After a revert the thread goes on in a second file, <thread>_<other id>.
  const std::string thread(id.substr(0, id.find('_')));
  return TranscriptName{
      .id = std::string(id), .conversation_id = thread, .origin_id = thread == id ? "" : thread};
}

// The creation time in a version 7 UUID, or 0.
int64_t UuidTimeMs(std::string_view id) {
  int64_t time = 0;
  if (id.size() != 36 || id[14] != '7') return 0;
  return absl::SimpleHexAtoi(absl::StrCat(id.substr(0, 8), id.substr(9, 4)), &time) ? time : 0;
}

void ReadMeta(JsonValue meta, SessionBuilder& session) {
  if (session.Note(kCreatedMs) != 0) return;  // A copy of the parent's.
  session.SetNote(kCreatedMs, std::max<int64_t>(session.time_ms(), 1));
  session.SetFolder(meta["cwd"].text());
  session.SetBranch(meta["git"]["branch"].text());
  session.SetHeadless(meta["source"].text() == "exec");
  session.SetParent(meta["parent_thread_id"].text());
  session.SetParent(meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"].text());
  if (session.session().parent_id().empty()) {
    session.SetOrigin(meta["history_base"]["thread_id"].text());
    session.SetOrigin(meta["forked_from_id"].text());
  } else {
    session.SetTitle(Basename(meta["agent_path"].text()), TitleRank::kGenerated);
  }
  if (meta["history_base"].exists()) session.SetNote(kUnanswered, 1);
  if (const JsonValue first = meta["subagent_history_start_ordinal"]; first.exists()) {
    session.SetNote(kFirstOwnOrdinal, first.number());
  } else if (!meta["history_base"].exists() &&
             (meta["forked_from_id"].exists() || !session.session().parent_id().empty())) {
    session.SetNote(kReplay, kPossible);
  }
}

// Whether this line is the parent's.
bool IsReplayed(JsonValue line, SessionBuilder& session) {
  if (line["ordinal"].exists() && line["ordinal"].number() < session.Note(kFirstOwnOrdinal)) {
    return true;
  }
  if (session.Note(kReplay) == kOver) return false;
  const JsonValue payload = line["payload"];
  const std::string_view type = payload["type"].text();
  const int64_t age_ms = session.time_ms() - session.Note(kCreatedMs);
  const int64_t thread_ms = UuidTimeMs(session.session().conversation_id());
  const int64_t turn_ms = UuidTimeMs(payload["turn_id"].text());
  if (type == "task_started" && thread_ms > 0 && turn_ms > 0) {
    session.SetNote(kReplay, turn_ms < thread_ms ? kCertain : kOver);
  } else if (session.Note(kReplay) == kPossible) {
    if (age_ms < 0) return true;
    const bool from_model = type == "agent_message" || type == "task_complete" ||
                            type == "turn_aborted" || payload["info"].exists() ||
                            payload["role"].text() == "assistant" ||
                            payload["item"]["type"].text() == "AgentMessage" ||
                            absl::StrContains(type, "_call") || type == "patch_apply_end";
    if (age_ms >= kBurstMs) {
      session.SetNote(kReplay, kOver);
    } else if (from_model && !payload["author"].exists()) {
      session.DropTurn();
      return true;
    }
  }
  return session.Note(kReplay) == kCertain;
}

// Context that the harness sends in the user's name.
bool IsInjected(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  return (text.starts_with('<') && text.ends_with('>')) ||
         text.starts_with("# AGENTS.md instructions") ||
         text.starts_with("Another language model started to solve this problem");
}

// The editor extension puts its open files before the request.
std::string_view Typed(std::string_view text) {
  constexpr std::string_view kRequest = "## My request for Codex:";
  const size_t at = text.starts_with("# ") ? text.find(kRequest) : std::string_view::npos;
  return at == std::string_view::npos ? text : text.substr(at + kRequest.size());
}

void ReadUserItem(JsonValue message, SessionBuilder& session) {
  const JsonValue kinds =
      message["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
  bool from_user = !kinds.exists();
  kinds.ForEachItem([&](JsonValue kind) { from_user |= kind.text().starts_with("user."); });
  std::string text;
  message["content"].ForEachItem([&](JsonValue block) {
    const std::string_view part = block["text"].text();
    if (!part.empty() && !IsInjected(part)) absl::StrAppend(&text, text.empty() ? "" : "\n", part);
  });
  if (from_user && !text.empty()) session.Prompt(Typed(text), PromptKind::kProvisional);
}

// A string, or an argument list whose last word is a shell's script.
std::string CommandText(JsonValue command) {
  std::string text(command.text());
  bool script_follows = false;
  command.ForEachItem([&](JsonValue word) {
    if (script_follows) text.clear();
    absl::StrAppend(&text, text.empty() ? "" : " ", word.text());
    script_follows = word.text() == "-lc" || (word.text() == "-c" && text.ends_with("sh -c"));
  });
  return text;
}

void ReadCall(JsonValue item, SessionBuilder& session) {
  ToolCall call = {.id = item["call_id"].text(),
                   .tool = item["name"].text(),
                   .input = item["arguments"].exists() ? item["arguments"] : item["input"],
                   .question = item["name"].text() == "request_user_input"};
  std::string command;
  if (call.tool == "exec_command" || call.tool == "shell" || call.tool == "shell_command") {
    thread_local JsonLineParser parser;
    const JsonValue arguments = parser.Parse(call.input.text()).object;
    command = CommandText(arguments["cmd"].exists() ? arguments["cmd"] : arguments["command"]);
    call.subject = command;
  } else if (call.tool == "apply_patch") {
    // Older rollouts have no event for a patch.
    for (std::string_view row : absl::StrSplit(call.input.text(), '\n')) {
      for (const char* verb :
           {"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"}) {
        if (absl::ConsumePrefix(&row, verb))
          call.writes.emplace_back(absl::StripAsciiWhitespace(row));
      }
    }
  }
  session.Call(call);
  session.Ran(command);
}

void ReadItem(JsonValue item, SessionBuilder& session) {
  const std::string_view type = item["type"].text();
  const bool from_model =
      type == "reasoning" || type.ends_with("_call") || item["role"].text() == "assistant";
  if (from_model && session.Note(kUnanswered) != 0) session.SetNote(kUnanswered, 0);
  if (type == "message") {
    if (item["role"].text() == "user") ReadUserItem(item, session);
    if (item["role"].text() == "assistant") session.Answer(ContentText(item["content"]));
  } else if (type == "function_call" || type == "custom_tool_call") {
    ReadCall(item, session);
  } else if (type == "function_call_output" || type == "custom_tool_call_output") {
    const JsonValue output = item["output"];
    const bool patched = absl::StrContains(output.text().substr(0, 200), "Success. Updated");
    session.Result(item["call_id"].text(), output,
                   patched ? CallResult::kSucceeded : CallResult::kUnknown);
  } else if (type == "agent_message") {
    session.Notice(ContentText(item["content"]));
  }
}

void ReadChanges(JsonValue changes, SessionBuilder& session) {
  changes.ForEachMember([&](std::string_view path, JsonValue change) {
    session.Wrote(path);
    session.Wrote(change["move_path"].text());
  });
}

void ReadCompletedItem(JsonValue item, SessionBuilder& session) {
  const std::string_view type = item["type"].text();
  if (type == "UserMessage") {
    session.Prompt(Typed(ContentText(item["content"])), PromptKind::kTyped);
  } else if (type == "AgentMessage") {
    session.Answer(ContentText(item["content"]));
  } else if (type == "FileChange" && item["status"].text() == "completed") {
    ReadChanges(item["changes"], session);
  } else if (type == "CommandExecution") {
    session.Ran(CommandText(item["command"]));
  }
}

// Codex's input count includes what was read from or written to the cache.
void CountUsage(uint64_t id, JsonValue usage, SessionBuilder& session) {
  const auto tokens = [&](std::string_view key) {
    return std::clamp<int64_t>(usage[key].number(), 0, int64_t{1} << 40);
  };
  capture::Response response;
  response.set_id(static_cast<int64_t>(id));
  response.set_cache_read_tokens(tokens("cached_input_tokens"));
  response.set_cache_write_tokens(tokens("cache_write_input_tokens"));
  response.set_input_tokens(tokens("input_tokens") - response.cache_read_tokens() -
                            response.cache_write_tokens());
  response.set_output_tokens(tokens("output_tokens"));
  session.Count(response);
}

void ReadTokenCount(JsonValue event, bool replayed, SessionBuilder& session) {
  for (const char* slot : {"primary", "secondary"}) {
    const JsonValue window = event["rate_limits"][slot];
    if (!replayed && window["used_percent"].number() >= 100) {
      const int64_t resets = std::clamp<int64_t>(window["resets_at"].number(), 0, 1LL << 38);
      session.SetNote(kLimitResetsMs, std::max(session.Note(kLimitResetsMs), resets * 1000));
    }
  }
  // The same reading is repeated until the next response changes the total.
  const JsonValue total = event["info"]["total_token_usage"];
  if (!total.exists() || session.Note(kHasUsageRecords) != 0) return;
  const uint64_t reading = StableHash(total.Dump());
  if (static_cast<int64_t>(reading) == session.Note(kTotalTokens)) return;
  session.SetNote(kTotalTokens, static_cast<int64_t>(reading));
  if (replayed || session.Note(kUnanswered) != 0) return;
  CountUsage(StableHash(session.session().conversation_id(), reading),
             event["info"]["last_token_usage"], session);
}

void ReadTaskEnd(JsonValue event, SessionBuilder& session) {
  const JsonValue error = event["error"];
  if (!error.exists()) {
    session.Answer(event["last_agent_message"].text());
    session.EndTurn(Turn::COMPLETED);
    return;
  }
  const bool limited = error["codex_error_info"].text() == "usage_limit_exceeded";
  const int64_t resets_ms = session.Note(kLimitResetsMs);
  session.EndTurn(limited ? Turn::USAGE_LIMIT : Turn::FAILED,
                  error["message"].text().empty() ? "API error" : error["message"].text(),
                  limited && resets_ms > session.time_ms() ? resets_ms : 0);
}

void ReadEvent(JsonValue event, bool replayed, SessionBuilder& session) {
  const std::string_view type = event["type"].text();
  if (type == "token_count") {
    ReadTokenCount(event, replayed, session);
  } else if (type == "item_completed") {
    ReadCompletedItem(event["item"], session);
  } else if (type == "task_started") {
    session.AnnounceTurn();
  } else if (type == "task_complete") {
    ReadTaskEnd(event, session);
  } else if (type == "turn_aborted") {
    session.EndTurn(Turn::INTERRUPTED);
  } else if (type == "user_message" && !IsInjected(event["message"].text())) {
    session.Prompt(Typed(event["message"].text()), PromptKind::kTyped);
  } else if (type == "agent_message") {
    session.Answer(event["message"].text());
  } else if (type == "patch_apply_end" && event["success"].is_true()) {
    ReadChanges(event["changes"], session);
  } else if (type == "exec_command_end") {
    session.Ran(CommandText(event["command"]));
  }
}

bool Read(JsonValue line, SessionBuilder& session) {
  const std::string_view type = line["type"].text();
  const JsonValue payload = line["payload"];
  const bool replayed = IsReplayed(line, session);
  if (replayed) session.Inherit();
  if (type == "response_item") {
    ReadItem(payload, session);
  } else if (type == "event_msg") {
    ReadEvent(payload, replayed, session);
  } else if (type == "session_meta") {
    ReadMeta(payload, session);
  } else if (type == "turn_context") {
    if (!replayed) session.SetFolder(payload["cwd"].text());
    session.SetModel(payload["model"].text());
  } else if (type == "token_usage_record") {
    session.SetNote(kHasUsageRecords, 1);
    session.SetModel(payload["model"].text());
    const std::string_view id = payload["response_id"].text();
    CountUsage(StableHash(id.empty() ? payload.Dump() : id), payload["usage"], session);
  } else if (type == "compacted") {
    session.Notice(payload["message"].text());
  } else {
    return type == "world_state" || type == "inter_agent_communication_metadata";
  }
  return true;
}

LineFacts Facts(JsonValue line) {
  const std::string_view type = line["type"].text();
  const JsonValue payload = line["payload"];
  LineFacts facts = {.repeats_history = type == "compacted", .repeats_origin = type == "compacted"};
  if (type == "session_meta" || type == "turn_context") {
    facts.folder = payload["cwd"].text();
    return facts;
  }
  // A subagent's copy has new times and ordinals around the same payload.
  const std::string_view id = payload["id"].text();
  if (!id.empty()) facts.record_hash = StableHash(id);
  if (payload.exists()) facts.content_hash = StableHash(payload.Dump());
  return facts;
}

SessionTitle Title(JsonValue line) {
  return {.id = std::string(line["id"].text()),
          .title = std::string(line["thread_name"].text()),
          .time_ms = ParseTimestampMs(line["updated_at"].text())};
}

const Registered<TranscriptFormat> kFormat({
    .harness = "codex",
    .folders = {"sessions", "archived_sessions"},
    .name = Name,
    .read = Read,
    .facts = Facts,
    .titles_file = "session_index.jsonl",
    .title = Title,
});

}  // namespace
}  // namespace yoke
