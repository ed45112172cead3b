#include "relay/conversation/format.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "relay/capture/line_source.h"

namespace yoke {

const ConversationFormat* FindConversationFormat(std::string_view harness) {
  for (const ConversationFormat& format : Registered<ConversationFormat>::All()) {
    if (format.harness == harness) return &format;
  }
  return nullptr;
}

std::string JsonString(std::string_view text) {
  const auto plain = [](char c) { return absl::ascii_isprint(c) && c != '"' && c != '\\'; };
  return std::ranges::all_of(text, plain) ? absl::StrCat("\"", text, "\"") : DumpJson(Json(text));
}

JsonObjectText& JsonObjectText::Text(std::string_view key, std::string_view text) {
  return Raw(key, JsonString(text));
}

JsonObjectText& JsonObjectText::Raw(std::string_view key, std::string_view json) {
  absl::StrAppend(&members_, members_.empty() ? "" : ",", JsonString(key), ":", json);
  return *this;
}

JsonObjectText& JsonObjectText::Copy(JsonValue object,
                                     absl::FunctionRef<bool(std::string_view)> keep) {
  object.ForEachMember([&](std::string_view key, JsonValue value) {
    if (keep(key)) Raw(key, value.exists() ? value.Dump() : "null");
  });
  return *this;
}

void ForEachJsonLine(std::string_view lines, absl::FunctionRef<void(JsonValue)> visit) {
  JsonLineParser parser;
  while (!lines.empty()) {
    const JsonValue line = parser.Parse(TakeLine(lines)).object;
    if (line.exists()) visit(line);
  }
}

std::string LineTimestamp(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone());
}

}  // namespace yoke
