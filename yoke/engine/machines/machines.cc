#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/machines/placement.h"
#include "yoke/engine/machines/readings.h"
#include "yoke/engine/machines/rows.h"

namespace yoke {
namespace {

constexpr int kMaxSamples = 50'000;
constexpr absl::Duration kDay = absl::Hours(24);
constexpr int kDaysOfHistory = 90;

// `heartbeat` is a fleet.Heartbeat without its models; `models` is a fleet.ModelListing of them.
constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE machines (
    machine_id TEXT NOT NULL,
    account_id TEXT NOT NULL,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    heartbeat BLOB NOT NULL,
    PRIMARY KEY (machine_id, account_id));
  CREATE INDEX machines_by_account ON machines (account_id);
  CREATE TABLE machine_models (
    machine_id TEXT NOT NULL,
    account_id TEXT NOT NULL,
    surface TEXT NOT NULL,
    models BLOB NOT NULL,
    PRIMARY KEY (machine_id, account_id, surface));
  CREATE TABLE meter_samples (
    machine_id TEXT NOT NULL,
    account_id TEXT NOT NULL,
    observed_at INTEGER NOT NULL,
    surface TEXT NOT NULL,
    scope TEXT NOT NULL,
    window_minutes INTEGER NOT NULL,
    used_percent REAL NOT NULL,
    resets_at INTEGER,
    PRIMARY KEY (machine_id, account_id, observed_at, surface, scope, window_minutes));
  CREATE INDEX meter_samples_by_time ON meter_samples (observed_at))"}};

absl::StatusOr<api::MachineList> ListMachines(Call& call, const api::ListMachinesRequest& request) {
  std::vector<MachineKey> keys;
  if (request.machine().empty()) {
    ABSL_ASSIGN_OR_RETURN(keys, UsableMachines(call));
  } else {
    ABSL_ASSIGN_OR_RETURN(keys.emplace_back(), ResolveMachine(call, request.machine()));
  }
  ABSL_ASSIGN_OR_RETURN(const LiveLanes lanes, CountLiveLanes(call));
  ABSL_ASSIGN_OR_RETURN(std::vector<fleet::Machine> machines,
                        LoadMachines(call, keys, [&](auto&, auto&) { return request.models(); }));
  std::ranges::sort(machines, {}, [](const fleet::Machine& machine) {
    return std::pair<std::string_view, std::string_view>(machine.heartbeat().name(),
                                                         machine.heartbeat().machine_id());
  });
  api::MachineList list;
  for (fleet::Machine& machine : machines) {
    const auto busy = lanes.find(machine.heartbeat().machine_id());
    if (busy != lanes.end()) machine.set_live_lanes(busy->second);
    *list.add_machines() = std::move(machine);
  }
  *list.mutable_listed_at() = ToTimestamp(call.now());
  list.set_this_machine_id(call.caller().machine_id);
  return list;
}

absl::StatusOr<api::ForgottenMachine> ForgetMachine(Call& call,
                                                    const api::ForgetMachineRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const MachineKey key, ResolveMachine(call, request.machine()));
  if (key.owner != call.caller().account_id) {
    return Refusal("machine_access_denied", absl::StrCat(key.name, " is not your machine."),
                   "Ask its owner to forget it.", absl::StatusCode::kPermissionDenied);
  }
  for (const std::string_view table : {"machines", "machine_models", "meter_samples"}) {
    ABSL_RETURN_IF_ERROR(call.db().Exec(
        absl::StrCat("DELETE FROM ", table, " WHERE machine_id = ? AND account_id = ?"),
        {key.id, key.owner}));
  }
  api::ForgottenMachine forgotten;
  forgotten.set_machine_id(key.id);
  forgotten.set_name(key.name);
  return forgotten;
}

absl::StatusOr<api::Empty> ReportMeter(Call& call, const api::ReportMeterRequest& request) {
  ABSL_RETURN_IF_ERROR(
      RecordWorkerMeter(call, request.surface(), request.meter(), request.model()));
  return api::Empty();
}

absl::StatusOr<api::MeterHistory> GetMeterHistory(Call& call,
                                                  const api::MeterHistoryRequest& request) {
  MachineKey only;
  if (!request.machine().empty()) {
    ABSL_ASSIGN_OR_RETURN(only, ResolveMachine(call, request.machine()));
  }
  const absl::Time since =
      request.has_since() ? FromTimestamp(request.since()) : call.now() - 7 * kDay;
  const std::string_view whose =
      only.id.empty()
          ? "machine_id <> ?2 AND (account_id = ?3 OR EXISTS (SELECT 1 FROM machine_grants g "
            "WHERE g.grantee_id = ?3 AND g.machine_id = s.machine_id "
            "AND g.account_id = s.account_id))"
          : "machine_id = ?2 AND account_id = ?3";
  api::MeterHistory history;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      absl::StrCat("SELECT machine_id, surface, scope, window_minutes, used_percent, observed_at, "
                   "resets_at FROM meter_samples s WHERE observed_at >= ?1 AND ",
                   whose, " ORDER BY observed_at DESC LIMIT ", kMaxSamples + 1),
      {since, only.id, only.id.empty() ? call.caller().account_id : only.owner},
      [&](const SqlRow& row) {
        api::MeterSample& sample = *history.add_samples();
        sample.set_machine_id(row.Text(0));
        sample.set_surface(row.Text(1));
        sample.set_scope(row.Text(2));
        if (row.Int(3) > 0) sample.set_window_minutes(static_cast<int>(row.Int(3)));
        sample.set_used_percent(row.Real(4));
        *sample.mutable_observed_at() = ToTimestamp(row.Time(5));
        if (!row.IsNull(6)) *sample.mutable_resets_at() = ToTimestamp(row.Time(6));
        return absl::OkStatus();
      }));
  auto& samples = *history.mutable_samples();
  history.set_truncated(samples.size() > kMaxSamples);
  if (history.truncated()) samples.RemoveLast();
  std::reverse(samples.pointer_begin(), samples.pointer_end());
  return history;
}

absl::StatusOr<fleet::Decision> Preview(Call& call, const api::PreviewRequest& request) {
  return PlaceWork(call, request.route(), request.explain());
}

absl::Status DropOldSamples(Call& call) {
  return call.db().Exec("DELETE FROM meter_samples WHERE observed_at < ?",
                        {call.now() - kDaysOfHistory * kDay});
}

constexpr int kIdempotent = FunctionRules::kIdempotent;

const Registered<Domain> kDomain({
    .name = "machines",
    .migrations = kMigrations,
    .functions =
        {
            {"machines.heartbeat",
             {Access::kAccount, Effect::kWrites, kIdempotent},
             &StoreHeartbeat},
            {"machines.report_meter",
             {Access::kAccount, Effect::kWrites, kIdempotent},
             &ReportMeter},
            {"machines.list", {Access::kAccount, Effect::kReads}, &ListMachines},
            {"machines.meter_history", {Access::kAccount, Effect::kReads}, &GetMeterHistory},
            {"machines.forget", {Access::kAccount, Effect::kWrites}, &ForgetMachine},
            {"launches.preview", {Access::kAccount, Effect::kReads}, &Preview},
        },
    .sweeps = {{absl::Hours(6), Effect::kWrites, &DropOldSamples}},
});

}  // namespace
}  // namespace yoke
