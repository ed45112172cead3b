#include "yoke/engine/recall/session_facts.h"

#include "gtest/gtest.h"

namespace yoke {
namespace {

using capture::Session;

absl::Time At(int minute) { return absl::FromUnixSeconds(1'800'000'000) + absl::Minutes(minute); }

Session::State Settled(Session::State in_file, Session::State hooked, int hooked_at, int now = 5) {
  Session session;
  session.set_state(in_file);
  session.set_active_ms(absl::ToUnixMillis(At(0)));
  SettleState(session, {hooked, At(hooked_at)}, At(now));
  return session.state();
}

TEST(SettleState, BelievesWhicheverSpokeLast) {
  EXPECT_EQ(Settled(Session::RUNNING, Session::WAITING, 1), Session::WAITING);
  EXPECT_EQ(Settled(Session::RUNNING, Session::WAITING, -1), Session::RUNNING);
  EXPECT_EQ(Settled(Session::IDLE, Session::RUNNING, -1), Session::IDLE);
  EXPECT_EQ(Settled(Session::IDLE, Session::ENDED, 1), Session::ENDED);
  EXPECT_EQ(Settled(Session::IDLE, Session::STATE_UNSPECIFIED, 1), Session::IDLE);
}

TEST(SettleState, ALongSilenceEndsAWait) {
  EXPECT_EQ(Settled(Session::RUNNING, Session::WAITING, 1, 24 * 60), Session::ENDED);
}

TEST(PathInCheckout, StripsOnlyTheCheckout) {
  Session session;
  session.set_repository_root("/a/shop");
  EXPECT_EQ(PathInCheckout(session, "/a/shop/src/x.c"), "src/x.c");
  EXPECT_EQ(PathInCheckout(session, "/a/shopping/x.c"), "/a/shopping/x.c");
}

}  // namespace
}  // namespace yoke
