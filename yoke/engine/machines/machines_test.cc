#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/timestamp.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/engine/machines/readings.h"
#include "yoke/engine/machines/rows.h"
#include "yoke/engine/testing.h"

namespace yoke {
namespace {

LiveLanes busy;
const Registered<LaneCounter> kLanes({[](Call&) -> absl::StatusOr<LiveLanes> { return busy; }});

class Machines : public EngineTest {
 protected:
  // `codex` is more fields of its one surface.
  absl::StatusOr<api::HeartbeatReply> Beat(const Caller& caller, std::string_view codex = "",
                                           std::string_view more = "name: 'desk'") {
    return Ask<api::HeartbeatReply>(
        caller, "machines.heartbeat",
        Text<api::HeartbeatRequest>(absl::StrCat("heartbeat { ", more,
                                                 " surfaces { surface: 'codex-cli' version: '1' ",
                                                 codex, " } }")));
  }

  std::string Meter(int used, absl::Duration skew = {}) {
    return absl::StrCat(
        "meter { status: 'ok' observed_at { seconds: ", absl::ToUnixSeconds(now_ + skew),
        " } windows { scope: 'all' window_minutes: 300 used_percent: ", used, " } }");
  }

  // The chosen machine's name, or the refusal's code.
  std::string Where(const Caller& caller, std::string_view flags = "") {
    const auto decision = Ask<fleet::Decision>(
        caller, "launches.preview", Text<api::PreviewRequest>(absl::StrCat("route {", flags, "}")));
    if (!decision.ok()) return RefusalCode(decision.status());
    last_ = *decision;
    return last_.launchable() ? last_.machine_name() : last_.refusal().code();
  }

  void Sql(std::string_view sql, SqlArgs args) {
    ABSL_ASSERT_OK(universe_.Transact(ann_, Effect::kWrites,
                                      [&](Call& call) { return call.db().Exec(sql, args); }));
  }

  Caller laptop_ = {.account_id = ann_.account_id, .machine_id = "laptop-id"};
  fleet::Decision last_;
};
YOKE_ON_BOTH_STORES(Machines);

TEST_P(Machines, LivenessFollowsTheStoresClock) {
  EXPECT_EQ(Where(laptop_), "no_eligible_relay");
  ABSL_ASSERT_OK(Beat(ann_));
  EXPECT_EQ(Where(laptop_), "desk");
  now_ += absl::Minutes(4);
  EXPECT_EQ(Where(laptop_), "liveness_expired");
  EXPECT_EQ(Where(ann_), "desk");
  ABSL_ASSERT_OK(Beat(ann_, "", "name: 'desk' offline: true"));
  EXPECT_EQ(Where(laptop_), "liveness_expired");
}

TEST_P(Machines, AWrongClockDoesNotChangeAReadingsAge) {
  for (const absl::Duration skew : {absl::Hours(2), -absl::Hours(2)}) {
    ABSL_ASSERT_OK(Beat(
        ann_, Meter(100, skew),
        absl::StrCat("name: 'desk' sent_at { seconds: ", absl::ToUnixSeconds(now_ + skew), "}")));
    EXPECT_EQ(Where(ann_), "quota_exhausted");
    now_ += absl::Minutes(6);
    EXPECT_EQ(Where(ann_), "desk");
  }
}

TEST_P(Machines, AnUnchangedListMayBeLeftOut) {
  ABSL_ASSERT_OK(Beat(ann_, "listing { status: 'ok' models { model: 'gpt-a' } }"));
  const auto list = Ask<api::MachineList>(ann_, "machines.list", api::ListMachinesRequest());
  const std::string digest = list->machines(0).heartbeat().surfaces(0).listing().digest();
  EXPECT_FALSE(Beat(ann_, "listing { status: 'ok' digest: '" + digest + "' }")->need_models());
  EXPECT_EQ(Where(ann_, "model: 'gpt-a'"), "desk");
  EXPECT_TRUE(Beat(ann_, "listing { status: 'ok' digest: 'other' }")->need_models());
  EXPECT_EQ(Where(ann_, "model: 'gpt-a'"), "desk");
  ABSL_ASSERT_OK(Beat(ann_, "listing { status: 'ok' models { model: 'gpt-b' } }"));
  EXPECT_EQ(Where(ann_, "model: 'gpt-a'"), "codex_model_unsupported");
  EXPECT_EQ(Where(ann_, "model: 'gpt-b'"), "desk");
}

TEST_P(Machines, OthersUseAMachineOnlyWhileItIsGranted) {
  ABSL_ASSERT_OK(Beat(ann_, Meter(5)));
  const auto samples = [&] {
    return Ask<api::MeterHistory>(bob_, "machines.meter_history", api::MeterHistoryRequest())
        ->samples_size();
  };
  EXPECT_EQ(Where(bob_), "no_eligible_relay");
  EXPECT_EQ(samples(), 0);
  Sql("INSERT INTO machine_grants VALUES (?, ?, ?)",
      {bob_.account_id, ann_.machine_id, ann_.account_id});
  EXPECT_EQ(Where(bob_), "desk");
  EXPECT_EQ(last_.machine_owner(), ann_.account_id);
  EXPECT_EQ(samples(), 1);
  const auto desk = Text<api::ForgetMachineRequest>("machine: 'desk'");
  EXPECT_THAT(Ask<api::ForgottenMachine>(bob_, "machines.forget", desk),
              IsRefused("machine_access_denied"));
  Sql("DELETE FROM machine_grants", {});
  EXPECT_EQ(Where(bob_), "no_eligible_relay");
  ABSL_ASSERT_OK(Ask<api::ForgottenMachine>(ann_, "machines.forget", desk));
  EXPECT_EQ(Where(ann_), "no_eligible_relay");
}

TEST_P(Machines, AWorkersRefusalEmptiesThePoolOfItsAccount) {
  ABSL_ASSERT_OK(Beat(ann_, "vendor_account: 'x'"));
  ABSL_ASSERT_OK(Beat(laptop_, "vendor_account: 'x'", "name: 'laptop'"));
  const absl::Time reset = now_ + absl::Hours(1);
  ABSL_ASSERT_OK(
      Ask<api::Empty>(ann_, "machines.report_meter",
                      Text<api::ReportMeterRequest>(absl::StrCat(
                          "surface: 'codex-cli' meter { refusals { resets_at { seconds: ",
                          absl::ToUnixSeconds(reset), "}}}"))));
  now_ += absl::Minutes(30);
  ABSL_ASSERT_OK(Beat(ann_, "vendor_account: 'x' meter { reason: 'timeout' }"));
  EXPECT_EQ(Where(laptop_), "quota_exhausted");
  EXPECT_EQ(FromTimestamp(last_.retry_at()), reset);
  ABSL_ASSERT_OK(Beat(laptop_, "vendor_account: 'x' " + Meter(3), "name: 'laptop'"));
  EXPECT_EQ(Where(laptop_), "laptop");
}

TEST_P(Machines, TheCacheForgetsWhatWasRolledBack) {
  ABSL_ASSERT_OK(Beat(ann_));
  const absl::Status failed =
      universe_.Transact(ann_, Effect::kWrites, [&](Call& call) -> absl::Status {
        ABSL_RETURN_IF_ERROR(
            RecordWorkerMeter(call, "codex-cli", Text<fleet::Meter>("refusals {}"), ""));
        ABSL_RETURN_IF_ERROR(call.Invoke("launches.preview", api::PreviewRequest(), last_));
        return absl::FailedPreconditionError(last_.refusal().code());
      });
  EXPECT_EQ(failed.message(), "quota_exhausted");
  EXPECT_EQ(Where(ann_), "desk");
}

TEST_P(Machines, ProjectsAndLanesLimitWhereWorkGoes) {
  const std::string project = JoinProject(ann_, "ABC");
  ABSL_ASSERT_OK(Beat(ann_));
  EXPECT_EQ(Where(ann_, "project: 'abc'"), "project_checkout_missing");
  ABSL_ASSERT_OK(Beat(
      ann_, "", "name: 'desk' capacity { max_worker_lanes: 1 } project_ids: '" + project + "'"));
  busy[ann_.machine_id] = 1;
  EXPECT_EQ(Where(ann_, "project: 'abc'"), "machine_at_capacity");
  busy.clear();
  EXPECT_EQ(Where(ann_, "project: 'abc'"), "desk");
}

TEST_P(Machines, HistoryKeepsChanges) {
  for (const int used : {10, 10, 20}) {
    ABSL_ASSERT_OK(Beat(ann_, Meter(used)));
    now_ += absl::Minutes(1);
  }
  const auto history = Ask<api::MeterHistory>(ann_, "machines.meter_history",
                                              Text<api::MeterHistoryRequest>("machine: 'desk'"));
  ASSERT_EQ(history->samples_size(), 2);
  EXPECT_EQ(history->samples(0).used_percent(), 10);
  EXPECT_EQ(history->samples(1).used_percent(), 20);
  EXPECT_THAT(Beat(ann_, "", "surfaces { surface: 'codex-cli' }"), IsRefused("heartbeat_invalid"));
}

}  // namespace
}  // namespace yoke
