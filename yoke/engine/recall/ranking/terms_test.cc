#include "yoke/engine/recall/ranking/terms.h"

#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace yoke {
namespace {

using ::testing::ElementsAre;
using ::testing::IsSupersetOf;

std::vector<std::string_view> Words(std::string_view text) {
  std::vector<std::string_view> words;
  for (const SearchWord& word : SplitSearchWords(text)) words.push_back(word.text);
  return words;
}

std::vector<SearchTerm> Terms(std::string_view text) {
  std::vector<SearchTerm> terms;
  for (const SearchWord& word : SplitSearchWords(text)) terms.push_back(word.term);
  return terms;
}

TEST(SplitSearchWords, SplitsIdentifiersAndPaths) {
  EXPECT_THAT(Words("the src/parseHTTPHeader_v2.ts"),
              ElementsAre("src", "parse", "HTTP", "Header", "parseHTTPHeader", "v2", "ts"));
  EXPECT_THAT(Words("URLs E2E"), ElementsAre("URLs", "E2E"));
}

TEST(SplitSearchWords, FormsOfAWordAreOneTerm) {
  EXPECT_EQ(Terms("Refunds retried deployment"), Terms("refunded RETRY deploys"));
  EXPECT_EQ(Terms("Café ПРИВЕТ “quoted”—dash"), Terms("cafe привет quoted dash"));
  EXPECT_NE(Terms("refund"), Terms("fund"));
  EXPECT_THAT(Terms("roll back"), IsSupersetOf(Terms("rollback")));
}

TEST(SplitSearchWords, FindsWordsInScriptsWithoutSpaces) {
  EXPECT_THAT(Terms("修复退款webhook的错误。"), IsSupersetOf(Terms("退款 webhook")));
}

TEST(SplitSearchWords, ReadsPastBadBytes) {
  EXPECT_THAT(Terms("a\xff \xe4\xb8 refund"), IsSupersetOf(Terms("refund")));
}

}  // namespace
}  // namespace yoke
