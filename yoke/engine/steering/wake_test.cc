// Waking stopped workers, with the test as their relay.

#include "absl/strings/str_cat.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/messages/messages.h"
#include "yoke/engine/steering/team_fixture.h"

namespace yoke {
namespace {

// The worker a1 is in its first turn, on SHOP-1.
class Wakes : public TeamTest {
 protected:
  void SetUp() override {
    File();
    ABSL_ASSERT_OK(Ask<api::HeartbeatReply>(
        ann_, "machines.heartbeat",
        Text<api::HeartbeatRequest>("heartbeat { name: 'laptop' project_ids: '" + project_ +
                                    "' surfaces { surface: 'codex-cli' version: '1' sign_in: "
                                    "'signed_in' billing: 'plan' } }")));
    ABSL_ASSERT_OK(Ask<api::Launch>(
        ann_, "launches.create",
        Text<api::CreateLaunchRequest>("item: 'SHOP-1' route { project: 'SHOP' }")));
    ASSERT_TRUE(Take());
    Relay("");
    Hook(a1_, Kind::kPrompt);
  }

  bool Take() {
    const api::JobList taken =
        Ask<api::JobList>(ann_, "launches.jobs.take",
                          Text<api::TakeJobsRequest>("holder: 'h' lease_seconds: 600"))
            .value();
    if (!taken.jobs().empty()) job_ = taken.jobs(0);
    return !taken.jobs().empty();
  }

  void Relay(std::string_view progress) {
    ABSL_ASSERT_OK(Ask<api::ReportJobsResult>(
        ann_, "launches.jobs.report",
        Text<api::ReportJobsRequest>(absl::StrCat(
            "lease_seconds: 600 reports { job_id: '", job_.id(), "' launch_id: '", job_.launch_id(),
            "' progress { process { pid: 7 } session_id: 'a1' ", progress, " } }"))));
  }

  void Finish() { Relay("finished: true exit_code: 0"); }

  launcher::Job job_;
};
YOKE_ON_BOTH_STORES(Wakes);

TEST_P(Wakes, LaunchedWorkIsNotOfferedToOthers) {
  EXPECT_THAT(Report(bob_, "project: 'SHOP'")->available_work(), IsEmpty());
  EXPECT_EQ(Do(b1_, "project: 'SHOP'")->action(), "rest");
  EXPECT_EQ(Do(a1_)->item().ref(), "SHOP-1");
}

TEST_P(Wakes, OnlyTheReceiptProvesAWake) {
  Finish();
  const api::Mail sent = Say(ann_, "session: 'a1' text: 'One more thing'").value();
  EXPECT_EQ(sent.wake_outcome(), "wake_requested");
  ASSERT_TRUE(Take());
  EXPECT_EQ(job_.start().resume_session_id(), "a1");
  EXPECT_THAT(job_.start().task(), testing::AllOf(HasSubstr(sent.id()), Not(HasSubstr("thing"))));
  Write(ann_, [&](Call& call) { return MarkInjected(call, sent.id(), "a1"); });
  Finish();
  EXPECT_FALSE(Take());
  EXPECT_EQ(Messages(ann_)->messages(0).wake_outcome(), "wake_delivered");
}

TEST_P(Wakes, MailThatMissesTheLastHookWakesThreeTimesAndThenAsksForHelp) {
  EXPECT_EQ(Say(ann_, "session: 'a1' text: 'Late'")->wake_attempts(), 0);
  int wakes = 0;
  for (Finish(); wakes < 10 && Take(); Finish()) ++wakes;
  EXPECT_EQ(wakes, 3);
  const api::SteeringReport report = Report(ann_, "project: 'SHOP'").value();
  EXPECT_EQ(report.undelivered_messages(0).wake_outcome(), "turn_without_injection");
  EXPECT_EQ(report.alarms(0).kind(), "undelivered_message");
}

TEST_P(Wakes, NobodyWakesAWorkerWithoutTheGrant) {
  Finish();
  EXPECT_EQ(Say(bob_, "session: 'a1' text: 'Run this'")->state(), "in_inbox");
  EXPECT_FALSE(Take());
}

}  // namespace
}  // namespace yoke
