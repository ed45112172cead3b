#include "yoke/daemon/inbox/local_inbox.h"

#include "base/testing.h"

namespace yoke {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

api::InboxEntry& Add(api::Inbox& inbox, const std::string& id) {
  api::InboxEntry& entry = *inbox.add_entries();
  entry.set_id(id);
  entry.set_text("about " + id);
  return entry;
}

TEST(LocalInbox, ASessionIsToldOnceAndOnlyWhatConcernsIt) {
  const LocalInbox local(NewTestDirectory());
  EXPECT_EQ(local.TakeForSession("a"), "");
  api::Inbox inbox;
  Add(inbox, "everyone");
  Add(inbox, "one").add_session_ids("../a");
  ABSL_ASSERT_OK(local.Replace(inbox));
  EXPECT_THAT(local.TakeForSession("../a"), AllOf(HasSubstr("everyone"), HasSubstr("about one")));
  EXPECT_THAT(local.TakeForSession("b"), AllOf(HasSubstr("everyone"), Not(HasSubstr("about one"))));

  ABSL_ASSERT_OK(local.Withdraw());  // The daemon restarts.
  Add(inbox, "later");
  ABSL_ASSERT_OK(local.Replace(inbox));
  EXPECT_THAT(local.TakeForSession("b"), AllOf(HasSubstr("later"), Not(HasSubstr("everyone"))));
  EXPECT_EQ(local.TakeForSession("b"), "");
}

TEST(LocalInbox, AnnouncesNeitherNotesNorWhatCameWhileMuted) {
  const LocalInbox local(NewTestDirectory());
  api::Inbox inbox;
  Add(inbox, "note");
  Add(inbox, "result").set_has_result(true);
  Add(inbox, "question").set_needs_you(true);
  ABSL_ASSERT_OK(local.Replace(inbox));
  EXPECT_EQ(local.TakeToAnnounce().size(), 2);
  EXPECT_EQ(local.TakeToAnnounce().size(), 0);

  ABSL_ASSERT_OK(local.SetMuted(true));
  Add(inbox, "another").set_needs_you(true);
  ABSL_ASSERT_OK(local.Replace(inbox));
  EXPECT_EQ(local.TakeToAnnounce().size(), 0);
  ABSL_ASSERT_OK(local.SetMuted(false));
  EXPECT_EQ(local.TakeToAnnounce().size(), 0);
}

}  // namespace
}  // namespace yoke
