// Leases, deadlines and who may see what, with a clock that the test moves.

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/launches/jobs.h"
#include "yoke/engine/testing.h"

namespace yoke {
namespace {

class Launches : public EngineTest {
 protected:
  void SetUp() override {
    project_ = JoinProject(ann_, "SHOP");
    JoinProject(bob_, "SHOP");
    Beat();
    launch_ = *Create();
  }

  void Beat() {
    auto request = Text<api::HeartbeatRequest>(R"(heartbeat {
      name: "laptop" capacity { max_worker_lanes: 1 }
      surfaces { surface: "codex-cli" version: "1" sign_in: "signed_in" billing: "plan" } })");
    request.mutable_heartbeat()->add_project_ids(project_);
    ABSL_ASSERT_OK(Ask<api::HeartbeatReply>(ann_, "machines.heartbeat", request));
  }

  absl::StatusOr<api::Launch> Create() {
    return Ask<api::Launch>(ann_, "launches.create",
                            Text<api::CreateLaunchRequest>("task: 'x' route { project: 'SHOP' }"));
  }

  template <typename Request>
  absl::StatusOr<api::Launch> Do(const Caller& caller, std::string_view function) {
    Request request;
    request.set_launch(launch_.id());
    return Ask<api::Launch>(caller, function, request);
  }

  api::Launch Get() { return *Do<api::GetLaunchRequest>(ann_, "launches.get"); }

  api::JobList Take(const Caller& caller, std::string_view holder = "a") {
    auto request = Text<api::TakeJobsRequest>("lease_seconds: 60");
    request.set_holder(holder);
    return *Ask<api::JobList>(caller, "launches.jobs.take", request);
  }

  void Report(const Caller& caller, std::string_view progress) {
    const auto request = Text<api::ReportJobsRequest>(
        absl::StrCat("lease_seconds: 60 reports { job_id: '", LastRun(Get()).id(), "' launch_id: '",
                     launch_.id(), "' progress { ", progress, " } }"));
    ABSL_ASSERT_OK(Ask<api::ReportJobsResult>(caller, "launches.jobs.report", request));
  }

  absl::StatusOr<api::Launch> Bind(std::string_view token, std::string_view session) {
    api::BindLaunchRequest request;
    request.set_launch_id(launch_.id());
    request.set_token(token);
    request.set_session_id(session);
    return Ask<api::Launch>(ann_, "launches.bind", request);
  }

  absl::Status Wake() {
    return universe_.Transact(ann_, Effect::kWrites, [&](Call& call) {
      return QueueWake(call, {ann_.account_id, "s1", "Mail."}).status();
    });
  }

  std::string project_;
  api::Launch launch_;
};
YOKE_ON_BOTH_STORES(Launches);

TEST_P(Launches, AJobGoesToOneHolderUntilItReports) {
  EXPECT_EQ(Take(bob_).jobs_size(), 0);
  EXPECT_EQ(Take(ann_).jobs_size(), 1);
  now_ += absl::Seconds(61);
  EXPECT_EQ(Get().state(), "outcome_unknown");
  EXPECT_EQ(Take(ann_, "a copy of the machine").jobs_size(), 0);
  EXPECT_EQ(Take(ann_).jobs_size(), 1);  // The first reply was lost.
  EXPECT_EQ(Get().state(), "launching");
  Report(ann_, "process { pid: 7 }");
  EXPECT_EQ(Get().state(), "awaiting_registration");
  now_ += absl::Seconds(61);
  EXPECT_EQ(Take(ann_).jobs_size(), 0);
}

TEST_P(Launches, AnUnchangedReportRenewsTheLease) {
  Take(ann_);
  for (int i = 0; i < 3; ++i) {
    Report(ann_, "process { pid: 7 } session_id: 's1'");
    now_ += absl::Seconds(50);
    EXPECT_EQ(Get().state(), "running");
  }
}

TEST_P(Launches, OneThatNobodyTakesExpiresAndCanBeRetried) {
  EXPECT_THAT(Create(), IsRefused("machine_at_capacity"));
  now_ += kLaunchDeadline;
  EXPECT_EQ(Get().failure().code(), "launch_deadline");
  EXPECT_EQ(Ask<api::LaunchList>(ann_, "launches.list",
                                 Text<api::ListLaunchesRequest>("state: 'expired'"))
                ->launches_size(),
            1);
  Beat();
  ABSL_ASSERT_OK(Do<api::RetryLaunchRequest>(ann_, "launches.retry"));
  const api::JobList taken = Take(ann_);
  ASSERT_EQ(taken.jobs_size(), 1);
  EXPECT_EQ(taken.jobs(0).id(), Get().runs(1).id());
}

TEST_P(Launches, ALateRelayStartsNothing) {
  now_ += kLaunchDeadline;
  EXPECT_EQ(Take(ann_).jobs_size(), 0);
  EXPECT_EQ(Get().state(), "expired");
}

TEST_P(Launches, ACancelledJobIsNotHandedOverAgain) {
  Take(ann_);
  EXPECT_EQ(Do<api::CancelLaunchRequest>(ann_, "launches.cancel")->state(), "launching");
  const api::JobList again = Take(ann_);
  ASSERT_EQ(again.jobs_size(), 1);
  EXPECT_TRUE(again.jobs(0).has_terminate());
  EXPECT_EQ(Get().state(), "cancelled");
}

TEST_P(Launches, TheTokenBindsOneSession) {
  const std::string token = Take(ann_).jobs(0).start().token();
  EXPECT_THAT(Bind("guess", "s1"), IsRefused("launch_token_invalid"));
  EXPECT_EQ(Bind(token, "s1")->state(), "running");
  ABSL_EXPECT_OK(Bind(token, "s1"));
  EXPECT_THAT(Bind(token, "nested"), IsRefused("native_session_mismatch"));
}

TEST_P(Launches, AWakeWaitsForTheEndAndOneThatNeverStartsChangesNothing) {
  Take(ann_);
  Report(ann_, "process { pid: 7 } session_id: 's1'");
  EXPECT_THAT(Wake(), IsRefused("native_turn_running"));
  Report(ann_, "process { pid: 7 } session_id: 's1' finished: true answer: 'Done.'");
  for (int i = 0; i < 55; ++i) {
    ABSL_ASSERT_OK(Wake());
    EXPECT_THAT(Wake(), IsRefused("native_turn_running"));
    EXPECT_EQ(Take(ann_).jobs(0).start().resume_session_id(), "s1");
    Report(ann_, "finished: true failure { code: 'native_turn_running' }");
  }
  EXPECT_EQ(Get().state(), "succeeded");
  EXPECT_EQ(Get().answer(), "Done.");
  EXPECT_EQ(Get().runs_size(), 50);
}

TEST_P(Launches, ATeammateNeitherSeesNorSteersIt) {
  EXPECT_THAT(Do<api::GetLaunchRequest>(bob_, "launches.get"), IsRefused("launch_not_found"));
  EXPECT_THAT(Do<api::CancelLaunchRequest>(bob_, "launches.cancel"), IsRefused("launch_not_found"));
  EXPECT_EQ(
      Ask<api::LaunchList>(bob_, "launches.list", api::ListLaunchesRequest())->launches_size(), 0);
  Report(bob_, "finished: true");
  EXPECT_EQ(Get().state(), "assigned");
}

}  // namespace
}  // namespace yoke
