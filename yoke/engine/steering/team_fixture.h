// Two people who share the project SHOP, and a third who does not.

#ifndef YOKE_ENGINE_STEERING_TEAM_FIXTURE_H_
#define YOKE_ENGINE_STEERING_TEAM_FIXTURE_H_

#include <string>
#include <string_view>
#include <vector>

#include "yoke/api/events/events.pb.h"
#include "yoke/api/steering/steering.pb.h"
#include "yoke/engine/sessions/sessions.h"
#include "yoke/engine/testing.h"

namespace yoke {

using Kind = SessionObservation::Kind;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

#define YOKE_TEST_FUNCTION(Name, id, Request, Response)                                       \
  absl::StatusOr<api::Response> Name(const Caller& caller, const std::string& request = "") { \
    return Ask<api::Response>(caller, id, Text<api::Request>(request));                       \
  }

class TeamTest : public EngineTest {
 protected:
  TeamTest() { JoinProject(bob_, "SHOP"); }

  YOKE_TEST_FUNCTION(Create, "items.create", CreateItemRequest, Item)
  YOKE_TEST_FUNCTION(Get, "items.get", GetItemRequest, Item)
  YOKE_TEST_FUNCTION(Update, "items.update", UpdateItemRequest, Item)
  YOKE_TEST_FUNCTION(List, "items.list", ListItemsRequest, ItemPage)
  YOKE_TEST_FUNCTION(Search, "items.search", SearchItemsRequest, ItemPage)
  YOKE_TEST_FUNCTION(NoteMerges, "items.merges.record", Merges, Merges)
  YOKE_TEST_FUNCTION(Frontier, "frontier.list", FrontierRequest, Frontier)
  YOKE_TEST_FUNCTION(Acquire, "claims.work.acquire", AcquireWorkRequest, Claim)
  YOKE_TEST_FUNCTION(Release, "claims.work.release", ReleaseWorkRequest, ClaimPage)
  YOKE_TEST_FUNCTION(Claims, "claims.work.list", ListClaimsRequest, ClaimPage)
  YOKE_TEST_FUNCTION(TakeSeat, "claims.steering.acquire", AcquireSeatRequest, Claim)
  YOKE_TEST_FUNCTION(Events, "events.query", QueryEventsRequest, EventPage)
  YOKE_TEST_FUNCTION(Session, "sessions.get", GetSessionRequest, Session)
  YOKE_TEST_FUNCTION(Sessions, "sessions.list", ListSessionsRequest, SessionPage)
  YOKE_TEST_FUNCTION(Touch, "sessions.touch", TouchSessionRequest, Session)
  YOKE_TEST_FUNCTION(Hold, "sessions.keepalive.hold", HoldKeepaliveRequest, Session)
  YOKE_TEST_FUNCTION(Terminate, "sessions.terminate", TerminateSessionRequest, Termination)
  YOKE_TEST_FUNCTION(Say, "messages.send", SayRequest, Mail)
  YOKE_TEST_FUNCTION(Messages, "messages.list", ListMailRequest, MailPage)
  YOKE_TEST_FUNCTION(Read, "messages.get", MailRequest, Mail)
  YOKE_TEST_FUNCTION(Acknowledge, "messages.acknowledge", MailRequest, Mail)
  YOKE_TEST_FUNCTION(Poll, "messages.poll", PollBriefsRequest, SessionBriefs)
  YOKE_TEST_FUNCTION(Report, "steering.report.get", SteeringReportRequest, SteeringReport)
  YOKE_TEST_FUNCTION(Do, "steering.next_action", ProjectRequest, NextAction)

  static Caller In(Caller caller, std::string_view session_id) {
    caller.session_id = session_id;
    return caller;
  }

  void Write(const Caller& caller, absl::FunctionRef<absl::Status(Call&)> body) {
    ABSL_ASSERT_OK(universe_.Transact(caller, Effect::kWrites, body));
  }

  void File(const std::string& more = "") {
    ABSL_ASSERT_OK(Create(ann_, "project: 'SHOP' title: 'Work' " + more));
  }

  // A hook of the caller's session, in SHOP, a second after the last.
  void Hook(const Caller& caller, Kind kind, SessionObservation seen = {}) {
    now_ += absl::Seconds(1);
    seen.session_id = caller.session_id;
    seen.kind = kind;
    seen.project_id = project_;
    Write(caller, [&](Call& call) { return ObserveSession(call, seen).status(); });
  }

  // One text field of each message.
  template <typename Messages, typename Field>
  static std::vector<std::string> Each(const Messages& messages, Field field) {
    std::vector<std::string> values;
    for (const auto& message : messages) values.push_back((message.*field)());
    return values;
  }

  std::string project_ = JoinProject(ann_, "SHOP");
  Caller eve_ = NewCaller("eve");
  Caller a1_ = In(ann_, "a1"), a2_ = In(ann_, "a2"), b1_ = In(bob_, "b1");
};

#undef YOKE_TEST_FUNCTION

}  // namespace yoke

#endif  // YOKE_ENGINE_STEERING_TEAM_FIXTURE_H_
