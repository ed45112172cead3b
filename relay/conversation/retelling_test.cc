#include "relay/conversation/retelling.h"

#include <random>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace yoke {
namespace {

using capture::Entry;
using testing::HasSubstr;
using testing::Not;

void Add(Retelling& retelling, Entry::Kind kind, const std::string& text) {
  Entry entry;
  entry.set_kind(kind);
  entry.set_text(text);
  entry.set_tool("Bash");
  retelling.Add(entry);
}

TEST(Retelling, SummarisesToolsInTheAgentsText) {
  Retelling retelling({.max_bytes = 10'000});
  Add(retelling, Entry::USER, "Fix it");
  Add(retelling, Entry::TOOL_CALL, "make\ntest");
  Add(retelling, Entry::TOOL_RESULT, "ok");
  Add(retelling, Entry::ASSISTANT, "Fixed.");
  const TextConversation text = std::move(retelling).Finish();
  ASSERT_EQ(text.messages.size(), 2);
  EXPECT_EQ(text.messages[1].text, "[Used Bash: make test]\n\n[It returned: ok]\n\nFixed.");
  EXPECT_FALSE(text.shortened);
}

TEST(Retelling, KeepsTheFirstPromptAndThatOfALongLastTurn) {
  Retelling retelling({.max_bytes = 4000});
  for (const char* prompt : {"first", "second", "third"}) {
    Add(retelling, Entry::USER, prompt);
    for (int i = 0; i < 1000; ++i) Add(retelling, Entry::TOOL_CALL, absl::StrCat("step ", i));
  }
  const TextConversation text = std::move(retelling).Finish();
  ASSERT_EQ(text.messages.size(), 4);
  EXPECT_EQ(text.messages[0].text, "first");
  EXPECT_EQ(text.messages[2].text, "third");
  EXPECT_THAT(text.messages[3].text, testing::EndsWith("step 999]"));
  EXPECT_TRUE(text.shortened);
}

TEST(Retelling, MasksASecretThatTheCutWouldSplit) {
  for (size_t before = 280; before < 330; ++before) {
    Retelling retelling({.max_bytes = 10'000, .mask_secrets = true});
    Add(retelling, Entry::TOOL_RESULT,
        absl::StrCat(std::string(before, '.'), " ghp_", "Zq8xW2mN5vB7cK1jH4gF6dS9aP3oI0uYtR2e"));
    EXPECT_THAT(std::move(retelling).Finish().messages.back().text, Not(HasSubstr("Zq8")));
  }
}

TEST(Retelling, AlwaysFitsAndAlternatesFromTheUser) {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    const size_t budget = 2000 + random() % 8000;
    Retelling retelling({.max_bytes = budget});
    for (size_t left = 1 + random() % 80; left > 0; --left) {
      Add(retelling, static_cast<Entry::Kind>(1 + random() % 5),
          std::string(1 + random() % (random() % 2 == 0 ? 20 : 9000), 'x'));
    }
    size_t bytes = 0;
    bool from_user = true;
    for (const TextMessage& message : std::move(retelling).Finish().messages) {
      bytes += message.text.size();
      ASSERT_EQ(message.from_user, std::exchange(from_user, !from_user)) << round;
    }
    ASSERT_LE(bytes, budget) << round;
  }
}

}  // namespace
}  // namespace yoke
