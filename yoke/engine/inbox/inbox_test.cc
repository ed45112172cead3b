#include "yoke/engine/inbox/inbox.h"

#include <string>
#include <thread>
#include <vector>

#include "yoke/engine/testing.h"

namespace yoke {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Level = InboxPost::Level;

std::vector<std::string> Texts(const api::Inbox& inbox) {
  std::vector<std::string> texts;
  for (const api::InboxEntry& entry : inbox.entries()) texts.push_back(entry.text());
  return texts;
}

class Inbox : public EngineTest {
 protected:
  void As(const Caller& caller, absl::FunctionRef<absl::Status(Call&)> body) {
    ABSL_ASSERT_OK(universe_.Transact(caller, Effect::kWrites, body));
  }
  void Post(const InboxPost& post) {
    As(ann_, [&](Call& call) { return PostToInbox(call, post); });
  }
  api::Inbox List(const Caller& caller, std::string_view request = "") {
    return Ask<api::Inbox>(caller, "inbox.list", Text<api::ListInboxRequest>(request)).value();
  }
  absl::StatusOr<api::AckInboxResult> Ack(const Caller& caller, std::string_view request = "") {
    return Ask<api::AckInboxResult>(caller, "inbox.ack", Text<api::AckInboxRequest>(request));
  }
  std::vector<std::string> Pending() {
    std::vector<std::string> texts;
    As(ann_, [&](Call& call) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(const api::Inbox inbox, PendingInInbox(call));
      texts = Texts(inbox);
      return absl::OkStatus();
    });
    return texts;
  }
};
YOKE_ON_BOTH_STORES(Inbox);

TEST_P(Inbox, AKeyHasOneEntry) {
  Post({.key = "k", .text = "one\nfile"});
  const std::string id = List(ann_).entries(0).id();
  Post({.key = "k", .text = "two files"});
  EXPECT_THAT(Texts(List(ann_)), ElementsAre("two files"));
  EXPECT_EQ(List(ann_).entries(0).id(), id);

  EXPECT_EQ(Ack(ann_)->marked(), 1);
  Post({.key = "k", .text = "two files"});
  EXPECT_THAT(Texts(List(ann_)), IsEmpty());
  Post({.key = "k", .text = "three files"});
  EXPECT_THAT(Texts(List(ann_, "all: true")), ElementsAre("three files"));
  EXPECT_NE(List(ann_).entries(0).id(), id);
}

TEST_P(Inbox, ReadingResolvesOnlyWhatHasNoCommand) {
  Post({.key = "a", .text = "note"});
  Post({.key = "b", .level = Level::kNeedsYou, .text = "warning"});
  Post({.key = "c", .level = Level::kResult, .text = "result", .command = "yield pull x"});
  EXPECT_THAT(Pending(), ElementsAre("result", "warning"));
  EXPECT_EQ(Ack(ann_)->marked(), 3);
  EXPECT_THAT(Pending(), ElementsAre("result"));
  As(bob_, [](Call& call) { return ResolveInInbox(call, call.caller().account_id, "c"); });
  EXPECT_THAT(Pending(), ElementsAre("result"));
  As(bob_, [](Call& call) { return ResolveInInbox(call, "", "c"); });
  EXPECT_THAT(Pending(), IsEmpty());
}

TEST_P(Inbox, EntriesExpire) {
  Post({.key = "k", .level = Level::kNeedsYou, .text = "t", .lifetime = absl::Hours(1)});
  now_ += absl::Hours(1);
  EXPECT_THAT(Pending(), IsEmpty());
  EXPECT_THAT(Texts(List(ann_)), IsEmpty());
  EXPECT_TRUE(List(ann_, "all: true").entries(0).resolved());
}

TEST_P(Inbox, IsItsOwnersAlone) {
  Post({.account_id = bob_.account_id, .key = "k", .text = "for bob"});
  EXPECT_THAT(Texts(List(ann_, "all: true")), IsEmpty());
  const std::string ids = "ids: '" + List(bob_).entries(0).id().substr(0, 8) + "'";
  EXPECT_THAT(Ack(ann_, ids), IsRefused("entry_not_found"));
  EXPECT_EQ(Ack(ann_)->marked(), 0);
  EXPECT_EQ(Ack(bob_, ids)->marked(), 1);
}

TEST_P(Inbox, ErasesWhatConcernsASession) {
  Post({.key = "a", .text = "gone", .session_ids = {"s0", "s1"}});
  Post({.key = "b", .text = "kept", .session_ids = {"s10"}});
  As(ann_, [](Call& call) { return EraseFromInbox(call, "s1"); });
  EXPECT_THAT(Texts(List(ann_, "all: true")), ElementsAre("kept"));
}

TEST_P(Inbox, AWatchWaitsForTheNextEntry) {
  auto request = Text<api::WatchInboxRequest>("patience { seconds: 50 }");
  request.set_known_revision(List(ann_).revision());
  const std::jthread poster([&] { Post({.key = "k", .text = "news"}); });
  EXPECT_THAT(Texts(*Ask<api::Inbox>(ann_, "inbox.watch", request)), ElementsAre("news"));
}

}  // namespace
}  // namespace yoke
