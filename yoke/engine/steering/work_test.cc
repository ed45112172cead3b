// Items, the frontier and claims.

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "yoke/engine/claims/claims.h"
#include "yoke/engine/steering/team_fixture.h"

namespace yoke {
namespace {

class Work : public TeamTest {
 protected:
  std::vector<std::string> Runnable() {
    return Each(Frontier(ann_, "project: 'SHOP'").value().runnable().items(), &api::Item::ref);
  }
};
YOKE_ON_BOTH_STORES(Work);

TEST_P(Work, OnlyMembersReachAnItem) {
  File();
  EXPECT_EQ(Get(bob_, "item: ' shop-1 '")->ref(), "SHOP-1");
  EXPECT_THAT(Get(eve_, "item: 'SHOP-1'"), IsRefused("item_ref_unresolved"));
  EXPECT_THAT(Acquire(eve_, "item: 'SHOP-1'"), IsRefused("item_ref_unresolved"));
  EXPECT_THAT(Frontier(eve_, "project: 'SHOP'"), IsRefused("project_not_found"));
  ABSL_ASSERT_OK(Acquire(a1_, "item: 'SHOP-1'"));
  EXPECT_THAT(Claims(eve_)->claims(), IsEmpty());
  EXPECT_THAT(Events(eve_)->rows(), IsEmpty());
  EXPECT_EQ(Claims(bob_)->claims(0).session_id(), "a1");
}

TEST_P(Work, ListsPageAndSearchTakesWordsLiterally) {
  File("body: 'Take 50% OFF'");
  File("body: 'take 500 off'");
  File();
  ABSL_ASSERT_OK(Update(ann_, "item: 'SHOP-1' status: 'done'"));
  EXPECT_THAT(
      Each(Search(bob_, "words: 'off 50%' filter { project: 'SHOP' }")->items(), &api::Item::ref),
      ElementsAre("SHOP-1"));
  const api::ItemPage first = List(bob_, "filter { project: 'SHOP' limit: 1 }").value();
  const api::ItemPage second =
      List(bob_, "filter { project: 'SHOP' limit: 1 cursor: '" + first.next_cursor() + "' }")
          .value();
  EXPECT_EQ(first.items(0).ref() + second.items(0).ref(), "SHOP-3SHOP-2");
  EXPECT_EQ(second.next_cursor(), "");
  EXPECT_THAT(List(bob_, "filter { project: 'SHOP' limit: 1001 }"), IsRefused("limit_invalid"));
}

TEST_P(Work, ACycleIsRefusedByName) {
  File();
  File("depends_on: 'SHOP-1'");
  File("depends_on: 'SHOP-2'");
  const auto refused = Update(ann_, "item: 'SHOP-1' depends_on: 'SHOP-3' title: 'Changed'");
  EXPECT_THAT(refused, IsRefused("dependency_cycle"));
  EXPECT_THAT(refused.status().message(),
              HasSubstr("SHOP-1 needs SHOP-3 needs SHOP-2 needs SHOP-1"));
  EXPECT_EQ(Get(ann_, "item: 'SHOP-1'")->title(), "Work");
  EXPECT_THAT(Update(ann_, "item: 'SHOP-1' depends_on: 'SHOP-1'"), IsRefused("dependency_cycle"));
}

TEST_P(Work, ADependencyNeedsDoneAndMerged) {
  File();
  File("depends_on: 'SHOP-1'");
  ABSL_ASSERT_OK(Update(ann_, "item: 'SHOP-1' branch: 'topic' status: 'done'"));
  EXPECT_THAT(Frontier(ann_, "project: 'SHOP'")->waiting().items(0).dependencies(0).missing(),
              HasSubstr("branch topic is not merged"));
  EXPECT_THAT(Acquire(a1_, "item: 'SHOP-2'"), IsRefused("item_waiting"));
  ABSL_ASSERT_OK(NoteMerges(bob_, "merges { item: 'SHOP-1' branch: 'other' merged: true }"));
  EXPECT_THAT(Runnable(), IsEmpty());
  ABSL_ASSERT_OK(NoteMerges(bob_, "merges { item: 'SHOP-1' branch: 'topic' merged: true }"));
  EXPECT_THAT(Runnable(), ElementsAre("SHOP-2"));
  EXPECT_FALSE(Update(ann_, "item: 'SHOP-1' status: 'implementing'")->merged());
  EXPECT_THAT(Runnable(), ElementsAre("SHOP-1"));
}

TEST_P(Work, TheFrontierRanksByPriorityThenChainThenDependants) {
  for (int i = 0; i < 3; ++i) File();
  File("priority: 'high'");
  File("depends_on: 'SHOP-2'");
  File("depends_on: 'SHOP-2'");
  File("depends_on: 'SHOP-3'");
  File("depends_on: 'SHOP-7'");
  EXPECT_THAT(Runnable(), ElementsAre("SHOP-4", "SHOP-3", "SHOP-2", "SHOP-1"));
  ABSL_ASSERT_OK(Update(ann_, "item: 'SHOP-8' status: 'cancelled'"));
  EXPECT_THAT(Runnable(), ElementsAre("SHOP-4", "SHOP-2", "SHOP-3", "SHOP-1"));
}

TEST_P(Work, TheStoredFrontierAgreesWithTheItemsAfterAnyChanges) {
  constexpr int kItems = 7;
  for (int i = 0; i < kItems; ++i) File();
  std::mt19937 random(4);
  const auto any = [&] { return absl::StrCat("'SHOP-", random() % kItems + 1, "' "); };
  const std::string changes[] = {"status: 'done'",   "status: 'idea'", "status: 'cancelled'",
                                 "branch: 'b'",      "merged: true",   "block: 'x'",
                                 "unblock: true",    "depends_on: ",   "depends_on: ",
                                 "drop_dependency: "};
  for (int step = 0; step < 80; ++step) {
    const std::string& change = changes[random() % std::size(changes)];
    const auto result =
        Update(ann_, "item: " + any() + change + (change.ends_with(' ') ? any() : ""));
    ASSERT_THAT(RefusalCode(result.status()),
                testing::AnyOf("", "dependency_cycle", "item_has_no_branch"));
    std::vector<std::string> expected;
    for (int i = 1; i <= kItems; ++i) {
      const api::Item item = Get(ann_, absl::StrCat("item: 'SHOP-", i, "'")).value();
      if (item.status() == "idea" && !item.blocked() &&
          std::ranges::all_of(item.dependencies(), &api::Dependency::met)) {
        expected.push_back(item.ref());
      }
    }
    ASSERT_THAT(Runnable(), testing::UnorderedElementsAreArray(expected)) << step;
  }
}

TEST_P(Work, RacersGetDistinctNumbersAndOneClaim) {
  File();
  std::atomic<int> wins = 0;
  {
    std::vector<std::jthread> racers;
    racers.reserve(8);
    for (int i = 0; i < 8; ++i) {
      racers.emplace_back([&, i] {
        File();
        const auto claim =
            Acquire(In(i % 2 == 0 ? ann_ : bob_, absl::StrCat("s", i)), "item: 'SHOP-1'");
        wins += claim.ok();
        EXPECT_THAT(RefusalCode(claim.status()), testing::AnyOf("", "already_claimed"));
      });
    }
  }
  EXPECT_EQ(wins, 1);
  EXPECT_EQ(Runnable().size(), 8);
}

TEST_P(Work, TheDatabaseItselfRefusesASecondHolder) {
  File();
  ABSL_ASSERT_OK(Acquire(a1_, "item: 'SHOP-1'"));
  const auto insert = [&](const char* target) {
    return universe_.Transact(bob_, Effect::kWrites, [&](Call& call) {
      return call.db().Exec("INSERT INTO claims VALUES ('x', ?, ?, 'b', 'b1', '', 0, NULL, NULL)",
                            {project_, target});
    });
  };
  EXPECT_FALSE(insert("SHOP-1").ok());
  ABSL_EXPECT_OK(insert("SHOP-2"));
}

TEST_P(Work, AClaimGuardsTheStatusAndEndsWithTheItem) {
  File();
  const std::string id = Acquire(a1_, "item: 'SHOP-1'").value().id();
  EXPECT_EQ(Acquire(a1_, "item: 'SHOP-1'")->id(), id);
  for (const Caller& other : {a2_, b1_, bob_}) {
    EXPECT_THAT(Update(other, "item: 'SHOP-1' status: 'done'"), IsRefused("already_claimed"));
    EXPECT_THAT(Release(other, "item: 'SHOP-1'"), IsRefused("already_claimed"));
  }
  EXPECT_EQ(Update(b1_, "item: 'SHOP-1' note: 'A hint'")->progress(0).author(), "session b1 (bob)");
  EXPECT_FALSE(Update(a1_, "item: 'SHOP-1' status: 'done'")->has_claim());
  EXPECT_EQ(Claims(ann_, "all: true")->claims(0).release_reason(), "completed");
  EXPECT_THAT(Acquire(a1_, "item: 'SHOP-1' force: true"), IsRefused("item_closed"));
}

TEST_P(Work, OnlyADeadHolderOrAuthorityAllowsATakeover) {
  File();
  const std::string take = "item: 'SHOP-1' terms { take_over: true reason: 'gone' }";
  ABSL_ASSERT_OK(Acquire(a1_, "item: 'SHOP-1'"));
  EXPECT_THAT(Acquire(b1_, take), IsRefused("already_claimed"));
  now_ += absl::Minutes(21);
  EXPECT_TRUE(Get(bob_, "item: 'SHOP-1'")->claim().holder_dead());
  EXPECT_THAT(Acquire(b1_, "item: 'SHOP-1'"), IsRefused("already_claimed"));
  EXPECT_THAT(Acquire(b1_, "item: 'SHOP-1' terms { take_over: true }"),
              IsRefused("takeover_reason_required"));
  EXPECT_EQ(Acquire(b1_, take)->account(), "bob");
  EXPECT_EQ(Events(ann_, "event_name: 'WorkTakenOver'")->rows(0).summary(),
            "taken_over by session b1 (bob): gone");
  EXPECT_THAT(Session(a1_)->claims(), IsEmpty());
  ABSL_ASSERT_OK(TakeSeat(a2_, "project: 'SHOP'"));
  EXPECT_THAT(TakeSeat(b1_, "project: 'SHOP'"), IsRefused("already_claimed"));
  EXPECT_EQ(Acquire(a2_, take)->session_id(), "a2");
}

TEST_P(Work, ClaimsAndTheirMailMoveToASuccessor) {
  File();
  ABSL_ASSERT_OK(Acquire(a1_, "item: 'SHOP-1'"));
  ABSL_ASSERT_OK(Say(ann_, "item: 'SHOP-1' text: 'Mind the tests'"));
  Hook(a2_, Kind::kStarted);
  const api::Session from = Session(a1_).value(), to = Session(a2_).value();
  Write({}, [&](Call& call) { return MoveClaims(call, from, to, "quota"); });
  const api::SessionBriefs briefs = Poll(ann_).value();
  ASSERT_THAT(Each(briefs.briefs(), &api::SessionBrief::session_id), ElementsAre("a2"));
  EXPECT_EQ(briefs.briefs(0).unfinished(0).ref(), "SHOP-1");
  EXPECT_EQ(briefs.briefs(0).mail(0).body(), "Mind the tests");
}

TEST_P(Work, DoFollowsASessionThroughItsWork) {
  const auto next = [&](const Caller& caller) {
    return Do(caller, "project: 'SHOP'").value().action();
  };
  EXPECT_EQ(next(a1_), "rest");
  File();
  EXPECT_EQ(next(a1_), "claim");
  ABSL_ASSERT_OK(Acquire(a1_, "item: 'SHOP-1'"));
  const std::string id = Say(ann_, "item: 'SHOP-1' text: 'Hello'").value().id();
  EXPECT_EQ(next(a1_), "read_mail");
  ABSL_ASSERT_OK(Acknowledge(a1_, "id: '" + id + "'"));
  EXPECT_EQ(next(a1_), "continue");
  Hook(a1_, Kind::kEnded);
  EXPECT_EQ(next(a2_), "take_over");
  EXPECT_THAT(Each(Report(bob_, "project: 'SHOP'")->alarms(), &api::Alarm::kind),
              ElementsAre("idle_holder"));
  ABSL_ASSERT_OK(Update(a1_, "item: 'SHOP-1' status: 'reviewing'"));
  EXPECT_EQ(next(a1_), "wait");
  EXPECT_EQ(next(a2_), "review");
  ABSL_ASSERT_OK(Update(ann_, "item: 'SHOP-1' status: 'done' branch: 'topic'"));
  EXPECT_EQ(Do(ann_, "project: 'SHOP'")->command(), "git merge topic");
}

}  // namespace
}  // namespace yoke
