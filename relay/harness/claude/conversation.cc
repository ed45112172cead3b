// Writes a session file that Claude Code resumes. It follows the chain of `parentUuid` back from
// the last line, and silently sends nothing from before a break in it.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/id.h"
#include "base/text.h"
#include "relay/conversation/format.h"

namespace yoke {
namespace {

// What a line says of where, and with what permission, its session ran.
constexpr std::string_view kNotCopied[] = {
    "parentUuid",     "sessionId",        "session_id", "cwd",  "gitBranch",      "forkedFrom",
    "permissionMode", "requestSessionId", "requestRef", "slug", "compactMetadata"};

// The other attachments describe the old folder and its settings; Claude Code makes them anew.
constexpr std::string_view kCopiedAttachments[] = {"queued_command", "file",
                                                   "compact_file_reference"};

bool Holds(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != std::end(names);
}

std::u16string Utf16(std::string_view bytes) {
  const std::string text = ValidUtf8(bytes);
  std::u16string units;
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    const int ones = std::countl_one(lead);
    uint32_t point = lead & (0x7FU >> ones);
    for (int more = ones - 1; more > 0; --more) point = (point << 6) | (text[i++] & 0x3F);
    if (point > 0xFFFF) units += static_cast<char16_t>(0xD7C0 + (point >> 10));
    units += static_cast<char16_t>(point > 0xFFFF ? 0xDC00 + (point & 0x3FF) : point);
  }
  return units;
}

// An id is found in any folder, but `--continue` and the picker look only in this one.
std::string Path(const NewSessionFile& file) {
  constexpr size_t kMaxSlug = 200;
  std::string slug;
  uint32_t hash = 0;
  for (const char16_t unit : Utf16(file.folder)) {
    slug += unit < 0x80 && absl::ascii_isalnum(unit) ? static_cast<char>(unit) : '-';
    hash = hash * 31 + unit;
  }
  if (slug.size() > kMaxSlug) {
    std::array<char, 8> digits;
    const int64_t magnitude = std::abs(int64_t{static_cast<int32_t>(hash)});
    char* const end =
        std::to_chars(digits.data(), digits.data() + digits.size(), magnitude, 36).ptr;
    slug = absl::StrCat(slug.substr(0, kMaxSlug), "-", std::string_view(digits.data(), end));
  }
  return absl::StrCat("projects/", slug, "/", file.id, ".jsonl");
}

class Chain {
 public:
  explicit Chain(const NewSessionFile& file) : file_(file) {}

  const std::string& last() const { return last_; }

  // `line` has its type, uuid and content.
  void Add(JsonObjectText line, std::string_view uuid, std::string_view parent) {
    parent.empty() ? line.Raw("parentUuid", "null") : line.Text("parentUuid", parent);
    line.Text("sessionId", file_.id).Text("cwd", file_.folder);
    line.Raw("forkedFrom",
             JsonObjectText().Text("sessionId", file_.origin_id).Text("messageUuid", uuid).Close());
    absl::StrAppend(&content_, line.Close(), "\n");
    last_ = uuid;
  }

  void Say(const TextMessage& said, bool typed) {
    const std::string uuid = NewUuid();
    const char* role = said.from_user ? "user" : "assistant";
    JsonObjectText message;
    message.Text("role", role);
    if (said.from_user) {
      message.Text("content", said.text);
    } else {
      const std::string block =
          JsonObjectText().Text("type", "text").Text("text", said.text).Close();
      message.Text("id", uuid).Text("type", "message").Text("model", "<synthetic>");
      message.Raw("content", absl::StrCat("[", block, "]")).Text("stop_reason", "end_turn");
      message.Raw("usage", R"({"input_tokens":0,"output_tokens":0})");
    }
    JsonObjectText line;
    line.Text("type", role).Text("uuid", uuid).Raw("isSidechain", "false");
    // Of several possible last lines, the latest is taken.
    line.Text("timestamp", LineTimestamp(std::max(file_.now, not_before_)));
    if (!typed) line.Raw("isMeta", "true");
    line.Raw("message", message.Close());
    Add(std::move(line), uuid, std::string(last_));
  }

  void NotBefore(absl::Time time) { not_before_ = std::max(not_before_, time); }

  std::string Finish() {
    if (content_.empty()) return "";
    Say({.from_user = true, .text = file_.note}, /*typed=*/false);
    if (!file_.title.empty()) {
      JsonObjectText title;
      title.Text("type", "ai-title").Text("aiTitle", file_.title).Text("sessionId", file_.id);
      absl::StrAppend(&content_, title.Close(), "\n");
    }
    return std::move(content_);
  }

 private:
  const NewSessionFile& file_;
  std::string content_;
  std::string last_;
  absl::Time not_before_;
};

// For each line, itself if it was copied, else its nearest ancestor that was.
using Copied = absl::flat_hash_map<std::string, std::string>;

// A compaction may keep some lines from before it, and names them.
std::string Renamed(JsonValue value, const Copied& copied) {
  if (value.is_object()) {
    JsonObjectText object;
    value.ForEachMember(
        [&](std::string_view key, JsonValue member) { object.Raw(key, Renamed(member, copied)); });
    return object.Close();
  }
  if (const auto known = copied.find(value.text()); known != copied.end()) {
    return JsonString(known->second);
  }
  std::string json = value.exists() ? value.Dump() : "null";
  if (!json.starts_with('[')) return json;
  std::vector<std::string> items;
  value.ForEachItem([&](JsonValue item) {
    const auto known = copied.find(item.text());
    if (known == copied.end() || known->second == known->first) items.push_back(item.Dump());
  });
  return absl::StrCat("[", absl::StrJoin(items, ","), "]");
}

std::string Copy(const NewSessionFile& file, std::string_view lines) {
  Chain chain(file);
  Copied copied;
  ForEachJsonLine(lines, [&](JsonValue line) {
    const std::string_view type = line["type"].text(), uuid = line["uuid"].text();
    if (uuid.empty() || line["isSidechain"].is_true()) return;
    std::string parent;
    if (const std::string_view named = line["parentUuid"].text(); !named.empty()) {
      const auto known = copied.find(named);
      parent = known == copied.end() ? chain.last() : known->second;
    }
    const bool wanted =
        type == "user" || type == "assistant" || line["subtype"].text() == "compact_boundary" ||
        (type == "attachment" && Holds(kCopiedAttachments, line["attachment"]["type"].text()));
    if (!copied.try_emplace(uuid, wanted ? uuid : parent).second || !wanted) return;
    JsonObjectText copy;
    copy.Copy(line, [](std::string_view key) { return !Holds(kNotCopied, key); });
    if (const JsonValue compaction = line["compactMetadata"]; compaction.exists()) {
      copy.Raw("compactMetadata", Renamed(compaction, copied));
    }
    chain.NotBefore(absl::FromUnixMillis(ParseTimestampMs(line["timestamp"].text()) + 1));
    chain.Add(std::move(copy), uuid, parent);
  });
  return chain.Finish();
}

std::string Write(const NewSessionFile& file, const TextConversation& text) {
  Chain chain(file);
  for (const TextMessage& message : text.messages) chain.Say(message, /*typed=*/true);
  return chain.Finish();
}

const Registered<ConversationFormat> kFormat({
    .harness = "claude-code",
    .context_tokens = 200'000,
    .new_id = [](absl::Time) { return NewUuid(); },
    .path = Path,
    .copy = Copy,
    .write = Write,
});

}  // namespace
}  // namespace yoke
