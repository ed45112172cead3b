#include <string>

#include "relay/capture/ingest.pb.h"
#include "yoke/api/inbox/inbox.pb.h"
#include "yoke/api/recall/recall.pb.h"
#include "yoke/engine/testing.h"

namespace yoke {
namespace {

class Recall : public EngineTest {
 protected:
  // A session that has just written /shop/cart.py, in one project whoever captures it.
  void Capture(const Caller& caller, const std::string& id, std::string_view prompt,
               capture::Session::State state = capture::Session::IDLE) {
    auto batch = Text<capture::Batch>(R"pb(
      steps {
        progress {
          name { harness: "agent" }
          session {
            harness: "agent"
            folder: "/shop"
            repository_root: "/shop"
            project: "shop"
            turn_count: 1
          }
        }
        turns {
          number: 1
          files { path: "/shop/cart.py" }
        }
      })pb");
    capture::Append& step = *batch.mutable_steps(0);
    step.mutable_progress()->mutable_name()->set_id(id);
    capture::Session& session = *step.mutable_progress()->mutable_session();
    session.set_id(id);
    session.set_conversation_id(id);
    session.set_state(state);
    session.set_active_ms(absl::ToUnixMillis(now_));
    step.mutable_turns(0)->set_prompt(prompt);
    step.mutable_turns(0)->mutable_files(0)->set_time_ms(absl::ToUnixMillis(now_));
    ABSL_ASSERT_OK(Ask<capture::Receipts>(caller, "capture.append", batch));
  }

  int Found(const Caller& caller, const std::string& words) {
    api::SearchRequest request;
    request.add_words(words);
    return Ask<api::SearchResult>(caller, "recall.search", request).value().sessions_size();
  }
  api::PsResult Ps(const Caller& caller) {
    return Ask<api::PsResult>(caller, "recall.ps", api::PsRequest()).value();
  }
  api::Inbox Unread(const Caller& caller) {
    return Ask<api::Inbox>(caller, "inbox.list", api::ListInboxRequest()).value();
  }
};
YOKE_ON_BOTH_STORES(Recall);

TEST_P(Recall, EvenAnAdministratorSeesNothingOfAnotherAccount) {
  Capture(bob_, "b0b0b0b0", "zebra");
  Capture(ann_, "a1a1a1a1", "giraffe");
  EXPECT_EQ(Found(bob_, "zebra"), 1);
  EXPECT_EQ(Found(ann_, "zebra"), 0);
  EXPECT_EQ(Found(bob_, "b0b0b0"), 1);
  EXPECT_EQ(Found(ann_, "b0b0b0"), 0);
  EXPECT_EQ(Ps(ann_).sessions_size(), 1);
  EXPECT_EQ(Unread(ann_).entries_size() + Unread(bob_).entries_size(), 0);
  const auto turns = Text<api::RecentTurnsRequest>("session_id: 'b0b0b0b0'");
  EXPECT_EQ(Ask<api::RecentTurns>(bob_, "recall.recent_turns", turns)->turns_size(), 1);
  EXPECT_THAT(Ask<api::RecentTurns>(ann_, "recall.recent_turns", turns),
              IsRefused("session_not_found"));
}

TEST_P(Recall, ASharedFileNeedsYouOnlyWhileBothSessionsAreOpen) {
  Capture(ann_, "first", "x", capture::Session::RUNNING);
  now_ += absl::Minutes(119);
  Capture(ann_, "second", "x");
  EXPECT_EQ(Ps(ann_).needs_you_size(), 1);
  now_ += absl::Minutes(2);  // The first has now been silent for too long.
  EXPECT_EQ(Ps(ann_).needs_you_size(), 0);
  EXPECT_EQ(Unread(ann_).entries_size(), 1);
}

TEST_P(Recall, AFileSharedWithAnEndedSessionIsANote) {
  Capture(ann_, "first", "x", capture::Session::ENDED);
  Capture(ann_, "second", "x");
  ASSERT_EQ(Unread(ann_).entries_size(), 1);
  EXPECT_FALSE(Unread(ann_).entries(0).needs_you());
}

}  // namespace
}  // namespace yoke
