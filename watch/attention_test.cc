#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "re2/re2.h"
#include "watch/classifier.h"
#include "watch/digest.h"
#include "watch/literals.h"
#include "watch/wrapper.h"

namespace yoke::watch {
namespace {

using ::testing::ElementsAre;

TEST(RequiredLiteralTest, TakesTheRarestRunThatEveryMatchHolds) {
  EXPECT_EQ(RequiredLiteral(R"(^FAIL(ED)?: )"), "\nFAIL");
  EXPECT_EQ(RequiredLiteral(R"(^test .* FAILED$)"), " FAILED");
  EXPECT_EQ(RequiredLiteral(R"(\.go:\d+:)"), ".go:");
  EXPECT_EQ(RequiredLiteral("colou?r"), "colo");
  EXPECT_EQ(RequiredLiteral("x{1000}"), "");
  EXPECT_EQ(RequiredLiteral("error|fail"), "");
  EXPECT_EQ(RequiredLiteral("(?i)error"), "");
}

TEST(RequiredLiteralTest, HoldsForRandomPatterns) {
  const std::vector<std::string> parts = {"a",    "b",    "é",    "ab",  "^",   "$", "(", ")",
                                          "|",    "?",    "*",    "+",   ".",   "{", "}", "{0}",
                                          "{1,}", "[ab]", "[]a]", "\\b", "\\.", "1"};
  const std::vector<std::string> letters = {"a", "b", "é", ".", "{", "}", "1", " "};
  std::mt19937 random(1);
  const auto join = [&](const std::vector<std::string>& from) {
    std::string text;
    for (size_t count = 1 + random() % 6; count > 0; --count) text += from[random() % from.size()];
    return text;
  };
  int matches = 0;
  for (int i = 0; i < 5000; ++i) {
    const RE2 pattern(join(parts), RE2::Quiet);
    for (int j = 0; j < 30 && pattern.ok(); ++j) {
      const std::string line = join(letters);
      if (!RE2::PartialMatch(line, pattern)) continue;
      ++matches;
      ASSERT_THAT("\n" + line, testing::HasSubstr(RequiredLiteral(pattern.pattern())))
          << pattern.pattern();
    }
  }
  EXPECT_GT(matches, 5000);
}

TEST(LiteralFinderTest, FindsEachLiteralAtEveryOffset) {
  std::vector<std::string> literals = {"x", "\nE ", "✖ "};
  for (int i = 0; i < 12; ++i) literals.push_back(absl::StrCat("FAIL", i, ":"));
  const LiteralFinder finder(literals);
  for (const std::string& literal : literals) {
    for (size_t before = 0; before < 100; ++before) {
      const std::string text = std::string(before, 'F') + literal + std::string(99 - before, 'F');
      const size_t found = finder.Find(text, 0);
      ASSERT_LT(found - before, literal.size()) << literal;
      ASSERT_EQ(finder.Find(text, found + 1), std::string::npos) << literal;
    }
  }
}

TEST(WrappersTest, EveryBuiltInOneCompiles) {
  const Wrappers wrappers("");
  EXPECT_EQ(wrappers.Names().size(), 11);
  for (const std::string_view name : wrappers.Names()) {
    const absl::StatusOr<Wrapper> wrapper = wrappers.Load(name);
    ABSL_ASSERT_OK(wrapper);
    ABSL_EXPECT_OK(Classifier::Create(wrapper->patterns, false).status());
  }
}

class DigestTest : public testing::Test {
 protected:
  static absl::Time At(int seconds) { return absl::FromUnixSeconds(seconds); }

  std::vector<std::string> said_;
  Digest digest_{absl::Seconds(120), Wrapper(), At(0),
                 [this](std::string_view body) { said_.emplace_back(body); }};
};

TEST_F(DigestTest, ShowsFailuresAtOnceAndProgressByThePeriod) {
  digest_.Line(LineKind::kProgress, "10%", At(50));
  digest_.Line(LineKind::kUrgent, "broke\x07", At(60));
  digest_.Line(LineKind::kProgress, "20%", At(100));
  EXPECT_EQ(digest_.Tick(At(100)), At(120));
  EXPECT_THAT(said_, ElementsAre("urgent: broke\uFFFD"));
  digest_.Tick(At(120));
  EXPECT_EQ(said_.back(), "digest: 20% · 2m · 0 B");
}

TEST_F(DigestTest, NoticesOfSilenceThinOut) {
  digest_.Output(1, At(20));
  for (absl::Time now = At(20); now < At(300);) now = digest_.Tick(now);
  EXPECT_THAT(said_, ElementsAre("no progress for 60s; last output 40s ago",
                                 "no progress for 120s; last output 1m ago",
                                 "no progress for 240s; last output 3m ago"));
}

TEST_F(DigestTest, CountsAFloodOfFailures) {
  for (int i = 1; i <= 1000; ++i) digest_.Line(LineKind::kUrgent, absl::StrCat(i), At(1));
  digest_.Flush(At(2));
  ASSERT_EQ(said_.size(), 52);
  EXPECT_EQ(said_[50], "urgent: ... 949 more are only in the raw capture");
  EXPECT_EQ(said_[51], "urgent: 1000");
}

}  // namespace
}  // namespace yoke::watch
