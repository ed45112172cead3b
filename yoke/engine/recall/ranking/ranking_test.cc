#include "yoke/engine/recall/ranking/ranking.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace yoke {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Sessions = std::vector<std::vector<std::string>>;  // The prompts of each.

std::vector<RankedSession> Rank(std::string_view query, const Sessions& sessions) {
  SessionRanker ranker(ParseSearchQuery(query));
  for (size_t session = 0; session < sessions.size(); ++session) {
    int turn = 0;
    for (const std::string& prompt : sessions[session]) {
      const std::string bytes = EncodeSearchDocument({{{SearchField::kPrompt, prompt}}});
      ranker.Add({static_cast<int64_t>(session)}, ++turn, SearchDocument(bytes));
    }
  }
  std::vector<RankedSession> ranked;
  for (const SessionRanker::Place& place : ranker.Order()) ranked.push_back(ranker.Explain(place));
  return ranked;
}

std::vector<int> Order(std::string_view query, const Sessions& sessions) {
  std::vector<int> order;
  for (const RankedSession& ranked : Rank(query, sessions)) order.push_back(ranked.session);
  return order;
}

TEST(SessionRanker, OneStrongTurnOfALongSessionBeatsScatteredWords) {
  std::vector<std::string> long_session(200, "tidy the footer");
  long_session[120] = "the refund webhook fires early";
  const auto ranked =
      Rank("refund webhook", {{"refund policy", "webhook docs"}, long_session, {"other"}});
  ASSERT_EQ(ranked.size(), 2);
  EXPECT_EQ(ranked[0].session, 1);
  EXPECT_EQ(ranked[0].best_turn, 121);
  EXPECT_EQ(ranked[0].evidence.size(), 2);
}

TEST(SessionRanker, TheWordItselfBeatsASynonym) {
  EXPECT_THAT(Order("kubernetes", {{"k8s"}, {"kubernetes"}, {"other"}}), ElementsAre(1, 0));
}

TEST(SessionRanker, APileOfSynonymsDoesNotBeatTheWord) {
  EXPECT_THAT(Order("remove", {{"delete drop erase purge prune"}, {"remove the footer link now"}}),
              ElementsAre(1, 0));
}

TEST(SessionRanker, JoinsWordsAndDerivesThem) {
  EXPECT_THAT(Order("key board", {{"other"}, {"keyboard"}}), ElementsAre(1));
  EXPECT_THAT(Order("rendering", {{"other"}, {"renderer"}}), ElementsAre(1));
}

TEST(SessionRanker, RespellsOnlyAWordThatNoSessionHas) {
  EXPECT_THAT(Order("refnud", {{"other"}, {"refunds"}}), ElementsAre(1));
  EXPECT_THAT(Order("dessert", {{"desert"}, {"dessert"}}), ElementsAre(1));
}

TEST(SessionRanker, IgnoresInjectedBlocks) {
  const Sessions sessions = {
      {"<system-reminder>zebra</system-reminder>giraffe<ide_selection>zebra</ide_selection>"}};
  EXPECT_THAT(Order("zebra", sessions), IsEmpty());
  EXPECT_THAT(Order("giraffe", sessions), ElementsAre(0));
  EXPECT_THAT(Order("zebra", {{"<context>zebra</context>"}}), ElementsAre(0));
}

TEST(SessionRanker, SearchesBothEndsOfAHugePrompt) {
  const Sessions sessions = {{"zebra" + std::string(1 << 20, ' ') + "giraffe"}};
  EXPECT_THAT(Order("zebra", sessions), ElementsAre(0));
  EXPECT_THAT(Order("giraffe", sessions), ElementsAre(0));
}

TEST(FindSearchTerm, QuotesThePlacePrintably) {
  const std::string answer = std::string(90, 'x') + " it\x1b was\nRefunded";
  const SearchSighting sighting = FindSearchTerm(
      SearchTermOf("refund"), {{{SearchField::kPrompt, "other"}, {SearchField::kAnswer, answer}}});
  EXPECT_EQ(sighting.field, SearchField::kAnswer);
  EXPECT_EQ(sighting.found, "Refunded");
  EXPECT_EQ(sighting.excerpt, "…it\uFFFD was Refunded");
}

}  // namespace
}  // namespace yoke
