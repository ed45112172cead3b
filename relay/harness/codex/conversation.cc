// Writes a rollout that Codex resumes, in the legacy dialect, which needs no index. Codex restores
// its folder, sandbox and approvals from `turn_context` and like lines, so none is written.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/id.h"
#include "relay/conversation/format.h"

namespace yoke {
namespace {

constexpr size_t kUuidSize = 36;

// A version 7 UUID.
std::string NewId(absl::Time now) {
  const std::string time = absl::StrFormat("%012x", absl::ToUnixMillis(now));
  return absl::StrCat(time.substr(0, 8), "-", time.substr(8), "-7", NewUuid().substr(15));
}

bool IsUuid(std::string_view id) {
  for (size_t i = 0; i < id.size(); ++i) {
    const bool dash = i == 8 || i == 13 || i == 18 || i == 23;
    if (dash ? id[i] != '-' : !absl::ascii_isxdigit(id[i])) return false;
  }
  return id.size() == kUuidSize;
}

std::string Path(const NewSessionFile& file) {
  return absl::StrCat(absl::FormatTime("sessions/%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-", file.now,
                                       absl::LocalTimeZone()),
                      file.id, ".jsonl");
}

class Rollout {
 public:
  explicit Rollout(const NewSessionFile& file) : file_(file) {
    // Codex refuses a file whose origin is not a UUID.
    const std::string origin = file.origin_id.substr(0, kUuidSize);
    JsonObjectText meta;
    meta.Text("id", file.id).Text("forked_from_id", IsUuid(origin) ? origin : file.id);
    meta.Text("timestamp", LineTimestamp(file.now)).Text("cwd", file.folder);
    meta.Text("originator", "yield").Text("cli_version", "0").Text("source", "cli");
    Line("session_meta", meta.Close(), file.now);
  }

  // Being older than the file is what marks a line as inherited.
  void Add(std::string_view type, std::string_view payload, int64_t time_ms) {
    const absl::Time latest = file_.now - absl::Milliseconds(1);
    Line(type, payload, time_ms > 0 ? std::min(absl::FromUnixMillis(time_ms), latest) : latest);
    has_item_ |= type != "event_msg";
  }

  // For the model.
  void Say(const TextMessage& said) {
    JsonObjectText block, message;
    block.Text("type", said.from_user ? "input_text" : "output_text").Text("text", said.text);
    message.Text("type", "message").Text("role", said.from_user ? "user" : "assistant");
    message.Raw("content", absl::StrCat("[", block.Close(), "]"));
    Add("response_item", message.Close(), said.time_ms);
  }

  // For the screen.
  void Show(const TextMessage& said) {
    JsonObjectText event;
    event.Text("type", said.from_user ? "user_message" : "agent_message")
        .Text("message", said.text);
    Add("event_msg", event.Close(), said.time_ms);
  }

  std::string Finish() {
    if (!has_item_) return "";
    Say({.from_user = true, .text = file_.note});
    return std::move(content_);
  }

 private:
  void Line(std::string_view type, std::string_view payload, absl::Time time) {
    JsonObjectText line;
    line.Text("timestamp", LineTimestamp(time)).Text("type", type).Raw("payload", payload);
    absl::StrAppend(&content_, line.Close(), "\n");
  }

  const NewSessionFile& file_;
  std::string content_;
  bool has_item_ = false;
};

// Tools, instructions, permissions and the folder's description, all of which Codex sends anew.
bool DescribesSetting(JsonValue item) {
  const std::string_view role = item["role"].text();
  bool setting = role == "developer" || role == "system";
  if (role != "user") return setting;
  item["content"].ForEachItem([&](JsonValue block) {
    const std::string_view text = block["text"].text();
    setting |= text.starts_with("<environment_context>") ||
               text.starts_with("# AGENTS.md instructions") ||
               text.starts_with("<user_instructions>");
  });
  return setting;
}

std::string Compaction(JsonValue payload) {
  JsonObjectText copy;
  copy.Text("message", payload["message"].text());
  if (const JsonValue history = payload["replacement_history"]; history.exists()) {
    std::vector<std::string> items;
    history.ForEachItem([&](JsonValue item) {
      if (!DescribesSetting(item)) items.push_back(item.Dump());
    });
    copy.Raw("replacement_history", absl::StrCat("[", absl::StrJoin(items, ","), "]"));
  }
  return copy.Close();
}

void CopyEvent(JsonValue event, int64_t time_ms, Rollout& rollout) {
  const std::string_view type = event["type"].text(), item = event["item"]["type"].text();
  if (type == "user_message" || type == "agent_message" || type == "thread_rolled_back") {
    rollout.Add("event_msg", event.Dump(), time_ms);
  } else if (type == "item_completed" && (item == "UserMessage" || item == "AgentMessage")) {
    TextMessage said = {.from_user = item == "UserMessage", .time_ms = time_ms};
    event["item"]["content"].ForEachItem([&](JsonValue block) {
      absl::StrAppend(&said.text, said.text.empty() ? "" : "\n", block["text"].text());
    });
    rollout.Show(said);
  }
}

std::string Copy(const NewSessionFile& file, std::string_view lines) {
  Rollout rollout(file);
  ForEachJsonLine(lines, [&](JsonValue line) {
    const std::string_view type = line["type"].text();
    const JsonValue payload = line["payload"];
    const int64_t time_ms = ParseTimestampMs(line["timestamp"].text());
    if (!payload.is_object()) return;
    if (type == "response_item" && !DescribesSetting(payload)) {
      rollout.Add(type, payload.Dump(), time_ms);
    } else if (type == "compacted") {
      rollout.Add(type, Compaction(payload), time_ms);
    } else if (type == "event_msg") {
      CopyEvent(payload, time_ms, rollout);
    }
  });
  return rollout.Finish();
}

std::string Write(const NewSessionFile& file, const TextConversation& text) {
  Rollout rollout(file);
  for (const TextMessage& message : text.messages) {
    rollout.Say(message);
    rollout.Show(message);
  }
  return rollout.Finish();
}

std::optional<ConversationBase> Base(JsonValue first_line) {
  const JsonValue base = first_line["payload"]["history_base"];
  if (base["thread_id"].text().empty() || base["end_byte_offset"].number() <= 0)
    return std::nullopt;
  return ConversationBase{std::string(base["thread_id"].text()),
                          static_cast<uint64_t>(base["end_byte_offset"].number())};
}

const Registered<ConversationFormat> kFormat({
    .harness = "codex",
    .context_tokens = 258'400,
    .new_id = NewId,
    .path = Path,
    .copy = Copy,
    .write = Write,
    .base = Base,
});

}  // namespace
}  // namespace yoke
