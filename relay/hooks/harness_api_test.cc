#include "relay/hooks/harness_api.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace yoke {
namespace {

constexpr std::string_view kCursorStop =
    R"({"conversation_id":"c-1","session_id":"c-1","hook_event_name":"stop","model":"composer-2.5",
        "cursor_version":"3.17.8","workspace_roots":["/a","/b"]})";

DecodedHook Decode(std::string_view payload, std::string_view owner = "",
                   std::string_view origin = "") {
  return DecodeHook(payload, "", owner, origin).value().value();
}

TEST(DecodeHookTest, ReadsClaudesServedFacts) {
  const auto [harness, event] = Decode(
      R"({"session_id":"s-1","cwd":"/a","effort":{"level":"max"},"model":"claude-opus-4-8",
          "context_window":{"context_window_size":1000000},"hook_event_name":"PostToolUse",
          "tool_name":"Bash","tool_input":{"session_id":"x","agent_id":"y"},"duration_ms":7})",
      "", "claude-vscode");
  EXPECT_EQ(harness->id, "claude-code");
  EXPECT_EQ(event.kind, HookKind::kToolFinished);
  EXPECT_EQ(event.session_id, "s-1");
  EXPECT_EQ(event.surface, "claude-vscode");
  EXPECT_EQ(event.effort, "max");
  EXPECT_EQ(event.context_window, 1000000);
  EXPECT_EQ(event.duration_ms, 7);
  EXPECT_FALSE(event.from_subagent);
  EXPECT_EQ(harness->reply(event, "a\"b"),
            R"({"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"a\"b"}})");
}

TEST(DecodeHookTest, KnowsCodexByItsPayloadOrItsEntry) {
  EXPECT_EQ(Decode(R"({"session_id":"s","turn_id":"t","hook_event_name":"Stop"})").harness->id,
            "codex");
  EXPECT_EQ(Decode(R"({"session_id":"s","transcript_path":null,"hook_event_name":"SessionStart"})",
                   "codex")
                .event.surface,
            "codex-cli");
}

TEST(DecodeHookTest, CursorIsHeardThroughItsOwnFileOnly) {
  const auto [harness, event] = Decode(kCursorStop, "cursor");
  EXPECT_EQ(event.directory, "/a");
  EXPECT_EQ(event.surface, "cursor-desktop");
  EXPECT_EQ(harness->reply(event, "go"), R"({"followup_message":"go"})");
  EXPECT_FALSE(DecodeHook(kCursorStop, "Stop", "claude", "").value().has_value());
}

TEST(DecodeHookTest, SurvivesWhatToolsPrint) {
  const std::string payload = absl::StrCat(
      "\xef\xbb\xbf{\"prompt\":\"x\\ud83c\\n\xff\",\"error\":\"", std::string(20 << 20, 'a'),
      R"(","session_id":"s","hook_event_name":"Stop"})", "\r\n");
  EXPECT_EQ(Decode(payload).event.kind, HookKind::kStopping);
}

TEST(DecodeHookTest, RefusesWhatNamesNoSession) {
  for (const char* payload : {"", "[]", "{", "{}", R"({"session_id":"../x"})"}) {
    EXPECT_THAT(DecodeHook(payload, "Stop", "", ""), IsRefused("hook_payload_invalid")) << payload;
  }
}

}  // namespace
}  // namespace yoke
