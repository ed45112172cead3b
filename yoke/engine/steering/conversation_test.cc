// Sessions, their events and their mail.

#include <future>

#include "absl/strings/str_cat.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/messages/messages.h"
#include "yoke/engine/steering/team_fixture.h"

namespace yoke {
namespace {

class Conversations : public TeamTest {
 protected:
  std::string InboxOf(const Caller& caller) {
    std::string text;
    Write(caller, [&](Call& call) {
      text = absl::StrCat(PendingInInbox(call).value());
      return absl::OkStatus();
    });
    return text;
  }
};
YOKE_ON_BOTH_STORES(Conversations);

TEST_P(Conversations, AnEndKeepsClaimsAndTheNextHookBeginsAnEpisode) {
  File();
  Hook(a1_, Kind::kStarted);
  ABSL_ASSERT_OK(Acquire(a1_, "item: 'SHOP-1'"));
  Hook(a1_, Kind::kEnded);
  EXPECT_EQ(Sessions(bob_)->sessions(0).liveness(), "ended");
  Hook(a1_, Kind::kPrompt);
  EXPECT_EQ(Session(a1_)->episode(), 2);
  EXPECT_THAT(Session(a1_)->claims(), ElementsAre("SHOP-1"));
  const api::EventPage page = Events(bob_, "session: 'a1' current_episode: true").value();
  EXPECT_THAT(Each(page.rows(), &api::Event::name),
              ElementsAre("HarnessPromptSubmitted", "HarnessSessionResumed"));
  EXPECT_EQ(page.elided_prior_episode_rows(), 4);
  EXPECT_EQ(Events(bob_, "session: 'a1' current_episode: true item: 'shop-1'")
                ->elided_prior_episode_rows(),
            2);
}

TEST_P(Conversations, ALateReportRevivesNothing) {
  const absl::Time early = now_;
  Hook(a1_, Kind::kEnded);
  Hook(a1_, Kind::kToolFinished, {.at = early, .served = Text<api::ModelFacts>("model: 'm'")});
  EXPECT_EQ(Session(a1_)->state(), "ended");
  EXPECT_EQ(Session(a1_)->served().model(), "m");
  EXPECT_FALSE(Session(a1_)->has_requested());
}

TEST_P(Conversations, LivenessAllowsForToolsPromptsParkingAndKeepalives) {
  const auto after = [&](int minutes) {
    now_ += absl::Minutes(minutes);
    return Session(a1_).value().liveness();
  };
  Hook(a1_, Kind::kToolStarted, {.tool = "Bash"});
  EXPECT_EQ(after(60), "active");
  EXPECT_EQ(after(10), "stale");
  ABSL_ASSERT_OK(Hold(ann_, "session: 'a1'"));
  EXPECT_EQ(after(14), "active");
  EXPECT_EQ(after(2), "stale");
  EXPECT_THAT(Hold(bob_, "session: 'a1'"), IsRefused("machine_access_denied"));
  Hook(a1_, Kind::kPermission, {.tool = "Bash"});
  EXPECT_EQ(after(120), "waiting");
  EXPECT_THAT(Touch(a1_, "mode: 'parked'"), IsRefused("parked_reason_required"));
  ABSL_ASSERT_OK(Touch(a1_, "mode: 'parked' reason: 'CI'"));
  const int64_t parked = Poll(ann_)->briefs(0).parked_ms();
  Hook(a1_, Kind::kPrompt, {.ends_parking_ms = parked - 1});
  EXPECT_EQ(after(23 * 60), "parked");
  ABSL_ASSERT_OK(Ask<api::Empty>(a1_, "sessions.heartbeat", api::Empty()));
  EXPECT_EQ(after(23 * 60), "parked");
  Hook(a1_, Kind::kPrompt, {.ends_parking_ms = parked});
  EXPECT_EQ(after(0), "active");
  now_ += absl::Hours(25);
  ABSL_ASSERT_OK(universe_.RunSweeps());
  EXPECT_EQ(after(0), "ended");
}

TEST_P(Conversations, ASessionOutsideAProjectIsItsAccountsAlone) {
  Write(ann_, [](Call& call) { return ObserveSession(call, {.session_id = "own"}).status(); });
  Hook(a1_, Kind::kStarted, {.directory = "/home/ann/shop", .pid = 7});
  EXPECT_EQ(Sessions(ann_)->sessions_size(), 2);
  EXPECT_THAT(Each(Sessions(bob_)->sessions(), &api::Session::id), ElementsAre("a1"));
  EXPECT_EQ(Session(bob_, "session: 'a1'")->directory(), "");
  EXPECT_THAT(Say(bob_, "session: 'own' text: 'x'"), IsRefused("session_not_found"));
  EXPECT_THAT(Each(Events(bob_)->rows(), &api::Event::session_id), ElementsAre("a1"));
  // Naming somebody else's session or project gives neither.
  Hook(In(eve_, "a1"), Kind::kEnded);
  EXPECT_EQ(Session(bob_, "session: 'a1'")->state(), "idle");
  EXPECT_EQ(Events(bob_)->rows_size(), 1);
}

TEST_P(Conversations, EventsPageWithoutGapsAndExpireBySeverity) {
  Write(ann_, [&](Call& call) {
    for (int i = 0; i < 25; ++i) {
      ABSL_EXPECT_OK(AppendEvent(call, {.name = "Test",
                                        .severity = static_cast<Severity>(i % 5),
                                        .summary = absl::StrCat(i),
                                        .project_id = i % 2 == 0 ? project_ : "",
                                        .at = now_ + absl::Seconds(i / 10)}));
    }
    return absl::OkStatus();
  });
  int next = 24;
  std::string cursor;
  do {
    const api::EventPage page = Events(ann_, "limit: 4 cursor: '" + cursor + "'").value();
    for (const api::Event& event : page.rows()) ASSERT_EQ(event.summary(), absl::StrCat(next--));
    cursor = page.next_cursor();
  } while (!cursor.empty());
  EXPECT_EQ(next, -1);
  EXPECT_THAT(Each(Events(ann_,
                          "project: 'shop' min_severity: 'WARN' since { seconds: 1800000001 } "
                          "until { seconds: 1800000001 }")
                       ->rows(),
                   &api::Event::summary),
              ElementsAre("18", "14"));
  now_ += absl::Hours(31 * 24);
  ABSL_ASSERT_OK(universe_.RunSweeps());
  EXPECT_EQ(Events(ann_)->rows_size(), 15);
}

TEST_P(Conversations, AMessageEndsALongPollAndIsSettledByItsReceipts) {
  Hook(a1_, Kind::kPrompt);
  const std::string wait = "patience { seconds: 50 } known_digest: '" + Poll(ann_)->digest() + "'";
  auto poll = std::async(std::launch::async, [&] { return Poll(ann_, wait); });
  const std::string say = "session: 'a1' text: 'Use the cache' idempotency_key: 'k'";
  const api::Mail sent = Say(a2_, say).value();
  EXPECT_FALSE(sent.needs_operator());
  EXPECT_EQ(Say(a2_, say)->id(), sent.id());
  EXPECT_EQ(poll.get()->briefs(0).mail(0).body(), "Use the cache");
  const std::string id = "id: '" + sent.id().substr(0, 8) + "'";
  Write(bob_, [&](Call& call) { return MarkInjected(call, sent.id(), "a1"); });
  EXPECT_EQ(Read(a1_, id)->state(), "pending");
  Write(ann_, [&](Call& call) { return MarkInjected(call, sent.id(), "a1"); });
  EXPECT_THAT(Poll(ann_)->briefs(), IsEmpty());
  EXPECT_THAT(Read(bob_, id), IsRefused("message_not_found"));
  EXPECT_THAT(Acknowledge(a2_, id), IsRefused("message_not_yours"));
  EXPECT_EQ(Acknowledge(a1_, id)->state(), "acknowledged");
  EXPECT_THAT(Messages(a1_)->messages(), IsEmpty());
  EXPECT_THAT(absl::StrCat(*Events(bob_)), Not(HasSubstr("cache")));
}

TEST_P(Conversations, WithoutTheGrantAMessageReachesTheOwnerAndNoAgent) {
  Hook(a1_, Kind::kPrompt);
  const std::string key = "ghp_" + std::string("aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5");
  const api::Mail sent = Say(bob_, "session: 'a1' text: 'Deploy with " + key + "'").value();
  const std::string id = "id: '" + sent.id() + "'";
  EXPECT_EQ(sent.state(), "in_inbox");
  EXPECT_THAT(Poll(ann_)->briefs(), IsEmpty());
  EXPECT_THAT(InboxOf(ann_), testing::AllOf(HasSubstr("bob wrote"), Not(HasSubstr("Deploy"))));
  EXPECT_EQ(Read(a1_, id)->body(), "");
  EXPECT_EQ(Read(ann_, id)->body(), "Deploy with [masked github-token]");
  ABSL_ASSERT_OK(Acknowledge(ann_, id));
  EXPECT_THAT(InboxOf(ann_), Not(HasSubstr("bob wrote")));

  Write(ann_, [&](Call& call) {
    return call.db().Exec(
        "INSERT INTO machine_grants (grantee_id, machine_id, account_id) VALUES (?, ?, ?)",
        {bob_.account_id, ann_.machine_id, ann_.account_id});
  });
  EXPECT_EQ(Say(bob_, "session: 'a1' text: '" + key + "'")->state(), "pending");
  EXPECT_EQ(Poll(ann_)->briefs(0).mail(0).body(), "[masked github-token]");
}

TEST_P(Conversations, MailWaitsForTheSeatAndTheSendersGrantStillDecides) {
  EXPECT_EQ(Say(a2_, "steering: true project: 'SHOP' text: 'From ann'")->state(), "awaiting_seat");
  const std::string id = Say(b1_, "steering: true project: 'SHOP' text: 'From bob'").value().id();
  EXPECT_THAT(Each(Report(ann_, "project: 'SHOP'")->undelivered_messages(), &api::Mail::body),
              ElementsAre("From ann", ""));
  ABSL_ASSERT_OK(TakeSeat(a1_, "project: 'SHOP'"));
  EXPECT_THAT(Each(Poll(ann_)->briefs(0).mail(), &api::Mail::body), ElementsAre("From ann"));
  EXPECT_EQ(Read(bob_, "id: '" + id + "'")->state(), "in_inbox");
  now_ += absl::Hours(7 * 24);
  EXPECT_THAT(Poll(ann_)->briefs(0).mail(), IsEmpty());
  ABSL_ASSERT_OK(universe_.RunSweeps());
  EXPECT_EQ(Events(ann_, "event_name: 'MessageExpired'")->rows_size(), 1);
}

TEST_P(Conversations, ADesktopChatNeedsTheOperatorAndIsNeverSignalled) {
  Hook(a1_, Kind::kStopped, {.surface = "claude-desktop", .pid = 77});
  const api::Mail sent = Say(ann_, "session: 'a1' text: 'Hello'").value();
  EXPECT_TRUE(sent.needs_operator());
  EXPECT_THAT(sent.delivery(), HasSubstr("claude-desktop chat is never woken"));
  EXPECT_FALSE(Terminate(ann_, "session: 'a1' reason: 'r'")->signal_queued());
}

TEST_P(Conversations, TerminatingNeedsAuthorityAndFreesEverything) {
  File();
  Hook(a1_, Kind::kPrompt, {.surface = "claude-cli", .pid = 77});
  ABSL_ASSERT_OK(Acquire(a1_, "item: 'SHOP-1'"));
  ABSL_ASSERT_OK(Say(ann_, "session: 'a1' text: 'For you'"));
  ABSL_ASSERT_OK(Say(ann_, "item: 'SHOP-1' text: 'For the work'"));
  const std::string request = "session: 'a1' reason: 'looping'";
  EXPECT_THAT(Terminate(a2_, request), IsRefused("termination_authority_required"));
  EXPECT_THAT(Terminate(bob_, request), IsRefused("machine_access_denied"));
  ABSL_ASSERT_OK(TakeSeat(a2_, "project: 'SHOP'"));
  const api::Termination result = Terminate(a2_, request).value();
  EXPECT_THAT(result.released(), ElementsAre("SHOP-1"));
  EXPECT_EQ(result.cancelled_messages(), 1);
  EXPECT_TRUE(result.signal_queued());
  Hook(a1_, Kind::kToolFinished);
  EXPECT_THAT(Acquire(a1_, "item: 'SHOP-1'"), IsRefused("session_terminated"));
  ABSL_ASSERT_OK(Acquire(a2_, "item: 'SHOP-1'"));
  EXPECT_THAT(Each(Messages(a2_)->messages(), &api::Mail::body), ElementsAre("For the work"));
}

}  // namespace
}  // namespace yoke
