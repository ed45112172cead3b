// Claude Code's session files: projects/<slug>/<id>.jsonl, and <id>/subagents/ beside them.

#include "relay/capture/transcript.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/registry.h"
#include "relay/capture/content_check.h"
#include "relay/capture/session_builder.h"

namespace yoke {
namespace {

using capture::Session;
using capture::Turn;

// Set while the lines are a fork's copy of its parent.
constexpr std::string_view kCopying = "copying";
constexpr std::string_view kLimitResetsMs = "limit_resets_ms";

// Kept, with nothing to derive from them.
constexpr std::string_view kBookkeeping[] = {
    "progress",
    "queue-operation",
    "file-history-snapshot",
    "file-history-delta",
    "last-prompt",
    "mode",
    "permission-mode",
    "agent-name",
    "agent-color",
    "agent-setting",
    "tools-used",
    "call-started",
    "declined-call",
    "atis-latch",
    "relocated",
    "worktree-state",
    "api-request",
    "api-request-route",
    "api-request-shape",
    "api-request-blob",
    "pr-link",
    "tag",
};

// Elements that the harness puts into a user message beside, or in place of, typed text.
constexpr std::string_view kInjected[] = {
    "system-reminder",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-prompt-submit-hook",
};

std::optional<TranscriptName> Name(std::string_view path) {
  if (!absl::ConsumeSuffix(&path, ".jsonl")) return std::nullopt;
  const std::vector<std::string_view> parts = absl::StrSplit(path, '/');
  const std::string stem(parts.back());
  if (parts.size() == 3) return TranscriptName{.id = stem, .conversation_id = stem};
  if (parts.size() < 5 || parts[3] != "subagents" || !stem.starts_with("agent-")) {
    return std::nullopt;
  }
  // Older versions' agent ids are too short to be unique beyond their session.
  const std::string parent(parts[2]);
  return TranscriptName{.id = absl::StrCat(stem, "-", parent.substr(0, 8)),
                        .conversation_id = parent,
                        .parent_id = parent};
}

std::string_view WithoutInjected(std::string_view text) {
  for (bool cut = true; cut;) {
    cut = false;
    text = absl::StripAsciiWhitespace(text);
    if (!text.starts_with('<')) break;
    for (const std::string_view tag : kInjected) {
      if (!text.substr(1).starts_with(tag)) continue;
      const size_t close = text.find(absl::StrCat("</", tag, ">"));
      text = close == std::string_view::npos ? "" : text.substr(close + tag.size() + 3);
      cut = true;
      break;
    }
  }
  constexpr std::string_view kReminder = "<system-reminder>";
  return text.ends_with("</system-reminder>") ? text.substr(0, text.find(kReminder)) : text;
}

void ReadUser(JsonValue line, SessionBuilder& session) {
  const JsonValue content = line["message"]["content"];
  std::string text(WithoutInjected(content.text()));
  bool answers_a_call = false;
  bool has_picture = false;
  content.ForEachItem([&](JsonValue block) {
    const std::string_view type = block["type"].text();
    if (type == "tool_result") {
      answers_a_call = true;
      session.Result(block["tool_use_id"].text(), block["content"],
                     block["is_error"].is_true() ? CallResult::kFailed : CallResult::kSucceeded);
    } else if (const std::string_view part = WithoutInjected(block["text"].text()); !part.empty()) {
      absl::StrAppend(&text, text.empty() ? "" : "\n", part);
    }
    has_picture |= type == "image";
  });
  if (text.starts_with("[Request interrupted by user")) {
    session.Notice(text);
    session.EndTurn(Turn::INTERRUPTED);
    return;
  }
  if (answers_a_call || line["isMeta"].is_true() || (text.empty() && !has_picture)) return;
  if (line["isCompactSummary"].is_true() || text.starts_with("<command-name>")) {
    // A command that the harness runs itself names itself first.
    session.Notice(text.starts_with('<') ? TagText(text, "command-name") : text);
  } else if (text.starts_with("<command-message>")) {
    session.Prompt(absl::StrCat(TagText(text, "command-name"), " ", TagText(text, "command-args")),
                   PromptKind::kTyped);
  } else if (text.starts_with("<task-notification>") ||
             line["turnOrigin"].text() == "task_notification") {
    session.Prompt(text, PromptKind::kAutomatic);
  } else {
    session.Prompt(text.empty() ? "[image]" : text, PromptKind::kTyped);
  }
}

void ReadToolUse(JsonValue block, SessionBuilder& session) {
  ToolCall call = {.id = block["id"].text(), .tool = block["name"].text(), .input = block["input"]};
  for (const char* key : {"command", "file_path", "notebook_path", "pattern", "url"}) {
    if (call.subject.empty()) call.subject = call.input[key].text();
  }
  if (call.tool == "Write" || call.tool == "Edit" || call.tool == "MultiEdit" ||
      call.tool == "NotebookEdit") {
    call.writes.emplace_back(call.subject);
  } else if (call.tool == "AskUserQuestion") {
    call.question = true;
    call.input["questions"].ForEachItem([&](JsonValue question) {
      if (call.subject.empty()) call.subject = question["question"].text();
    });
  } else if (call.tool == "ExitPlanMode") {
    call.question = true;
    call.subject = "approval of its plan";
  }
  session.Call(call);
  if (call.tool == "Bash") session.Ran(call.subject);
}

void ReadUsage(JsonValue line, JsonValue message, SessionBuilder& session) {
  const JsonValue usage = message["usage"];
  const std::string_view id = message["id"].exists() ? message["id"].text() : line["uuid"].text();
  if (!usage.is_object()) return;
  capture::Response response;
  response.set_id(static_cast<int64_t>(StableHash(id.empty() ? line.Dump() : id)));
  response.set_input_tokens(usage["input_tokens"].number());
  response.set_output_tokens(usage["output_tokens"].number());
  response.set_cache_write_tokens(usage["cache_creation_input_tokens"].number());
  response.set_cache_read_tokens(usage["cache_read_input_tokens"].number());
  session.Count(response);
}

void ReadError(JsonValue line, const std::string& text, SessionBuilder& session) {
  const bool limited = line["error"].text() == "rate_limit" ||
                       absl::StrContainsIgnoreCase(text, "usage limit reached") ||
                       (text.starts_with("You've hit your") && absl::StrContains(text, "limit"));
  int64_t resets_ms = std::clamp<int64_t>(line["quotaLimits"]["resetsAt"].number(), 0, 1LL << 38);
  resets_ms = resets_ms > 0 ? resets_ms * 1000 : session.Note(kLimitResetsMs);
  session.EndTurn(limited ? Turn::USAGE_LIMIT : Turn::FAILED, text.empty() ? "API error" : text,
                  limited && resets_ms > session.time_ms() ? resets_ms : 0);
}

void ReadAssistant(JsonValue line, SessionBuilder& session) {
  const JsonValue message = line["message"];
  const JsonValue content = message["content"];
  const bool synthetic = message["model"].text() == "<synthetic>";
  const std::string_view requester = line["requestSessionId"].text();
  const bool copied = !requester.empty() && requester != line["sessionId"].text() &&
                      session.session().parent_id().empty();
  if (copied) {
    session.SetOrigin(requester);
    session.DropTurn();
    session.Inherit();
  }
  if (copied || session.Note(kCopying) != 0) session.SetNote(kCopying, copied ? 1 : 0);
  if (line["isApiErrorMessage"].is_true()) return ReadError(line, ContentText(content), session);
  if (synthetic && ContentText(content) == "No response requested.") return;
  if (!synthetic) {
    session.SetModel(message["model"].text());
    ReadUsage(line, message, session);
  }
  bool spoke = content.is_string();
  session.Answer(content.text());
  content.ForEachItem([&](JsonValue block) {
    const std::string_view type = block["type"].text();
    if (type == "text") {
      spoke = true;
      session.Answer(block["text"].text());
    } else if (type == "tool_use") {
      ReadToolUse(block, session);
    } else {
      session.Think();
    }
  });
  // Each block has a line of its own, and all carry the reason; thinking is never the last.
  const std::string_view reason = message["stop_reason"].text();
  if (spoke && (reason == "end_turn" || reason == "stop_sequence" || reason == "refusal")) {
    session.EndTurn(Turn::COMPLETED);
  }
}

void ReadSystem(JsonValue line, SessionBuilder& session) {
  const std::string_view subtype = line["subtype"].text();
  if (subtype == "turn_duration") {
    session.EndTurn(Turn::COMPLETED);
  } else if (subtype == "api_error") {
    const int64_t resets = line["error"]["rateLimits"]["resetsAt"].number();
    session.SetNote(kLimitResetsMs, std::clamp<int64_t>(resets, 0, 1LL << 38) * 1000);
  }
}

// A message that the person sent while the agent worked arrives inside the running turn.
void ReadAttachment(JsonValue attachment, SessionBuilder& session) {
  if (attachment["type"].text() != "queued_command") return;
  const std::string text = ContentText(attachment["prompt"]);
  if (attachment["commandMode"].text() == "prompt") session.Steer(WithoutInjected(text));
}

bool Read(JsonValue line, SessionBuilder& session) {
  const std::string_view type = line["type"].text();
  if (type == "user" || type == "assistant" || type == "system" || type == "attachment") {
    session.SetFolder(line["cwd"].text());
    session.SetBranch(line["gitBranch"].text());
    if (const JsonValue fork = line["forkedFrom"]; fork.exists()) {
      session.SetOrigin(fork["sessionId"].text());
      session.Inherit();
    }
  }
  if (type == "user") {
    // A continuation opens with lines of the session that it continues, and older versions kept a
    // subagent's file beside its parent's.
    const std::string_view owner = line["sessionId"].text();
    if (session.session().turn_count() == 0 && line["isSidechain"].is_true()) {
      session.SetParent(owner);
    } else if (session.session().turn_count() == 0 && session.Note(kCopying) == 0) {
      session.SetOrigin(owner);
    }
    session.SetHeadless(line["entrypoint"].text() == "sdk-cli");
    ReadUser(line, session);
  } else if (type == "assistant") {
    ReadAssistant(line, session);
  } else if (type == "system") {
    ReadSystem(line, session);
  } else if (type == "attachment") {
    ReadAttachment(line["attachment"], session);
  } else if (type == "custom-title") {
    session.SetTitle(line["customTitle"].text(), TitleRank::kChosen);
  } else if (type == "ai-title") {
    session.SetTitle(line["aiTitle"].text(), TitleRank::kGenerated);
  } else if (type == "cost-state") {
    session.EndSession();
  } else {
    // A `summary` may describe any session of the folder, so it is no title.
    return type == "summary" || std::ranges::find(kBookkeeping, type) != std::end(kBookkeeping);
  }
  return true;
}

LineFacts Facts(JsonValue line) {
  const std::string_view type = line["type"].text();
  LineFacts facts = {.folder = line["cwd"].text()};
  // A fork changes the session's id in every line, and keeps these.
  for (const char* key : {"uuid", "lastPrompt", "aiTitle", "customTitle", "agentName"}) {
    const std::string_view value = line[key].text();
    if (facts.record_hash == 0 && !value.empty()) facts.record_hash = StableHash(value);
  }
  facts.repeats_history = type == "api-request-blob" || type == "summary" || type == "ai-title" ||
                          type == "last-prompt" || line["isCompactSummary"].is_true() ||
                          line["subtype"].text() == "away_summary";
  return facts;
}

std::optional<RunningSession> Process(JsonValue file) {
  RunningSession running;
  running.process.pid = static_cast<int>(file["pid"].number());
  if (running.process.pid <= 0 || file["sessionId"].text().empty() ||
      !absl::SimpleAtoi(file["procStart"].text(), &running.process.start_ticks)) {
    return std::nullopt;
  }
  const std::string_view status = file["status"].text();
  running.report.set_conversation_id(file["sessionId"].text());
  running.report.set_state(status == "waiting" ? Session::WAITING
                           : status == "busy"  ? Session::RUNNING
                           : status == "idle"  ? Session::IDLE
                                               : Session::STATE_UNSPECIFIED);
  running.report.set_waiting_for(file["waitingFor"].text());
  running.report.set_time_ms(file["statusUpdatedAt"].number());
  running.folder = file["cwd"].text();
  return running;
}

const Registered<TranscriptFormat> kFormat({
    .harness = "claude-code",
    .folders = {"projects"},
    .name = Name,
    .read = Read,
    .facts = Facts,
    .processes_folder = "sessions",
    .process = Process,
});

}  // namespace
}  // namespace yoke
