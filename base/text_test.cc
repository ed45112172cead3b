#include "base/text.h"

#include <random>

#include "base/subprocess.h"
#include "base/testing.h"

namespace yoke {
namespace {

TEST(Text, BadBytesAndControlsCannotReachATerminal) {
  EXPECT_EQ(ValidUtf8("a\xFF"
                      "é\xED\xA0"),
            "a�é��");
  EXPECT_EQ(Printable("a\x1b[2J\r\nb\rc\t\xC2\x9B"), "a�[2J\nb�c\t�");
  EXPECT_EQ(OneLine("  a\n\n b\t"), "a b");
}

TEST(Text, CutsBetweenCharacters) {
  EXPECT_EQ(Utf8Prefix("aé", 2), "a");
  EXPECT_EQ(Ellipsize("ééé", 3), "ééé");
  EXPECT_EQ(Ellipsize("éééé", 3), "éé…");
}

TEST(Text, AShellReadsQuotedWordsBack) {
  std::mt19937 random(1);
  std::vector<std::string> words = {"printf", "%s|", "", "--a=b", "A=b", "~"};
  for (int i = 0; i < 200; ++i) {
    words.emplace_back();
    for (int n = i % 7; n > 0; --n) words.back() += static_cast<char>(1 + random() % 126);
  }
  std::string expected;
  for (size_t i = 2; i < words.size(); ++i) expected += words[i] + "|";
  EXPECT_EQ(RunForOutput({{"sh", "-c", ShellJoin(words)}}).value(), expected);
}

TEST(Text, SuggestsOnlyNearWords) {
  const std::string_view keys[] = {"tier1", "fallbacks", "excluded"};
  EXPECT_EQ(ClosestWord("Fallback", keys), "fallbacks");
  EXPECT_EQ(ClosestWord("banana", keys), "");
}

}  // namespace
}  // namespace yoke
