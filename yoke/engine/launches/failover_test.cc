// The steps of a failover, with a clock that the test moves and relays that it plays.

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/launches/failover_policy.h"
#include "yoke/engine/launches/jobs.h"
#include "yoke/engine/testing.h"

namespace yoke {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Failover : public EngineTest {
 protected:
  void SetUp() override {
    project_ = JoinProject(ann_, "SHOP");
    desk_ = ann_;
    desk_.machine_id = "desk";
    Beat(ann_);
    id_ = Ask<api::Launch>(ann_, "launches.create",
                           Text<api::CreateLaunchRequest>("task: 'x' route { project: 'SHOP' }"))
              ->id();
  }

  void Beat(const Caller& caller) {
    auto request = Text<api::HeartbeatRequest>(R"(heartbeat {
      capacity { max_worker_lanes: 1 }
      surfaces { surface: "codex-cli" version: "1" sign_in: "signed_in" billing: "plan" } })");
    request.mutable_heartbeat()->set_name(caller.machine_id);
    request.mutable_heartbeat()->add_project_ids(project_);
    ABSL_ASSERT_OK(Ask<api::HeartbeatReply>(caller, "machines.heartbeat", request));
  }

  api::Launch Get() {
    api::GetLaunchRequest request;
    request.set_launch(id_);
    return *Ask<api::Launch>(ann_, "launches.get", request);
  }

  // Empty if there is none.
  launcher::Job Take(const Caller& caller) {
    const api::JobList list = *Ask<api::JobList>(
        caller, "launches.jobs.take", Text<api::TakeJobsRequest>("holder: 'a' lease_seconds: 60"));
    EXPECT_LE(list.jobs_size(), 1);
    return list.jobs().empty() ? launcher::Job() : list.jobs(0);
  }

  void Report(const Caller& caller, const launcher::Job& job, std::string_view fields) {
    const auto request =
        Text<api::ReportJobsRequest>(absl::StrCat("lease_seconds: 60 reports { job_id: '", job.id(),
                                                  "' launch_id: '", id_, "' ", fields, "}"));
    ABSL_ASSERT_OK(Ask<api::ReportJobsResult>(caller, "launches.jobs.report", request));
  }

  void RunOut(const launcher::Job& job) {
    Report(ann_, job,
           absl::StrCat("progress { finished: true process { pid: 7 } session_id: 's1' "
                        "directory: '/w' failure { code: 'quota_exhausted' } "
                        "meter { refusals { resets_at { seconds: ",
                        absl::ToUnixSeconds(now_ + absl::Hours(2)), " } } } }"));
  }

  std::string project_, id_;
  Caller desk_;
};
YOKE_ON_BOTH_STORES(Failover);

TEST_P(Failover, WaitsForEachResetAndGivesUpInTheEnd) {
  RunOut(Take(ann_));
  for (int i = 0; i < kMaxFailovers; ++i) {
    now_ += absl::Minutes(119);
    EXPECT_THAT(Take(ann_).id(), IsEmpty());
    EXPECT_EQ(Get().state(), "waiting");
    now_ += absl::Minutes(2);
    const launcher::Job job = Take(ann_);
    ASSERT_EQ(job.start().resume_session_id(), "s1");
    RunOut(job);
  }
  EXPECT_EQ(Get().failure().code(), "failovers_spent");
  now_ += absl::Hours(3);
  EXPECT_THAT(Take(ann_).id(), IsEmpty());
}

TEST_P(Failover, StartsOneWorkerElsewhereOnceTheFilesAreStored) {
  const launcher::Job first = Take(ann_);
  Beat(desk_);
  RunOut(first);
  const launcher::Job pack = Take(ann_);
  ASSERT_EQ(pack.pack().directory(), "/w");
  EXPECT_THAT(Take(desk_).id(), IsEmpty());
  api::ConversationPart part;
  part.set_launch_id(id_);
  EXPECT_FALSE(Ask<api::Empty>(bob_, "launches.conversation.put", part).ok());
  ABSL_EXPECT_OK(Ask<api::Empty>(ann_, "launches.conversation.put", part));
  EXPECT_FALSE(Ask<api::ConversationPart>(bob_, "launches.conversation.get", part).ok());
  for (int repeat = 0; repeat < 2; ++repeat) {
    Report(ann_, pack, "parcel { snapshot_id: 'snap' }");
    RunOut(first);
  }
  EXPECT_THAT(Take(ann_).id(), IsEmpty());
  const launcher::Job second = Take(desk_);
  EXPECT_EQ(second.start().arrival().parcel().snapshot_id(), "snap");
  EXPECT_EQ(Get().runs_size(), 2);
  ABSL_EXPECT_OK(Ask<api::ConversationPart>(desk_, "launches.conversation.get", part));
  Report(desk_, second, "progress { process { pid: 8 } }");
  EXPECT_FALSE(Ask<api::ConversationPart>(desk_, "launches.conversation.get", part).ok());
}

TEST_P(Failover, AMachineThatNeverTakesTheWorkDoesNotStrandIt) {
  const launcher::Job first = Take(ann_);
  Beat(desk_);
  RunOut(first);
  Report(ann_, Take(ann_), "parcel { snapshot_id: 'snap' }");
  now_ += absl::Hours(3);
  ABSL_ASSERT_OK(universe_.RunSweeps());
  EXPECT_THAT(Take(desk_).id(), IsEmpty());
  EXPECT_EQ(Take(ann_).start().resume_session_id(), "s1");
}

TEST_P(Failover, ARestrictedRunFallsBackOnlyToAgentsWithAGuard) {
  const fleet::RoutingTable kept = RestrictedRouting(Text<fleet::RoutingTable>(
      "surfaces { surface: 'codex-cli' fallbacks: ['cursor-cli:auto', 'claude-cli:opus', 'm'] }"));
  EXPECT_THAT(kept.surfaces(0).fallbacks(), ElementsAre("claude-cli:opus", "m"));
}

}  // namespace
}  // namespace yoke
