#include "yoke/engine/machines/rows.h"

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "routing/machine_name.h"

namespace yoke {
namespace {

constexpr size_t kIdsPerQuery = 200;

// Runs `select`, whose first two columns are account_id and machine_id, for each of `keys`.
absl::Status ForEachRow(Call& call, std::string_view select, std::span<const MachineKey> keys,
                        absl::FunctionRef<absl::Status(const SqlRow&)> visit) {
  for (size_t first = 0; first < keys.size(); first += kIdsPerQuery) {
    std::vector<SqlValue> ids;
    absl::flat_hash_map<std::string_view, std::string_view> owners;
    for (const MachineKey& key : keys.subspan(first, std::min(kIdsPerQuery, keys.size() - first))) {
      ids.emplace_back(key.id);
      owners[key.id] = key.owner;
    }
    ABSL_RETURN_IF_ERROR(call.db().ForEach(
        absl::StrCat(select, " WHERE machine_id IN (", Placeholders(ids.size()), ")"), ids,
        [&](const SqlRow& row) {
          return owners[row.Text(1)] == row.Text(0) ? visit(row) : absl::OkStatus();
        }));
  }
  return absl::OkStatus();
}

absl::Status Damaged(std::string_view id) {
  return Refusal("machine_record_damaged",
                 absl::StrCat("The record of the machine ", id, " cannot be read."),
                 absl::StrCat("Run `yoke machines forget ", id, "`; its relay will report again."),
                 absl::StatusCode::kDataLoss);
}

}  // namespace

absl::StatusOr<std::vector<MachineKey>> UsableMachines(Call& call) {
  const std::string& account = call.caller().account_id;
  std::vector<MachineKey> keys;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      "SELECT machine_id, account_id, name, revision FROM machines WHERE account_id = ?1 "
      "UNION ALL SELECT m.machine_id, m.account_id, m.name, m.revision "
      "FROM machine_grants g JOIN machines m "
      "ON m.machine_id = g.machine_id AND m.account_id = g.account_id WHERE g.grantee_id = ?1",
      {account}, [&](const SqlRow& row) {
        keys.push_back({row.Text(0), row.Text(1), row.Text(2), row.Int(3)});
        return absl::OkStatus();
      }));
  if (std::ranges::all_of(keys, [&](const MachineKey& key) { return key.owner == account; })) {
    return keys;
  }
  // One computer may be enrolled by two accounts. The caller's own record of it counts.
  std::ranges::sort(keys, {}, [&](const MachineKey& key) {
    return std::tuple<const std::string&, bool, const std::string&>(key.id, key.owner != account,
                                                                    key.owner);
  });
  keys.erase(std::ranges::unique(keys, {}, &MachineKey::id).begin(), keys.end());
  return keys;
}

absl::StatusOr<MachineKey> ResolveMachine(Call& call, std::string_view reference) {
  ABSL_ASSIGN_OR_RETURN(std::vector<MachineKey> keys, UsableMachines(call));
  ABSL_ASSIGN_OR_RETURN(const size_t found,
                        routing::FindMachine(keys, absl::StripAsciiWhitespace(reference)));
  return std::move(keys[found]);
}

absl::StatusOr<std::vector<fleet::Machine>> LoadMachines(
    Call& call, std::span<const MachineKey> keys,
    absl::FunctionRef<bool(const std::string&, const fleet::SurfaceReading&)> with_models) {
  std::vector<fleet::Machine> machines;
  std::vector<MachineKey> lacking;
  absl::flat_hash_map<std::pair<std::string, std::string>, fleet::ModelListing*> wanted;
  machines.reserve(keys.size());
  ABSL_RETURN_IF_ERROR(ForEachRow(
      call, "SELECT account_id, machine_id, seen_at, heartbeat FROM machines", keys,
      [&](const SqlRow& row) {
        fleet::Machine& machine = machines.emplace_back();
        if (!machine.mutable_heartbeat()->ParseFromString(row.Text(3))) return Damaged(row.Text(1));
        *machine.mutable_seen_at() = ToTimestamp(row.Time(2));
        machine.set_borrowed(row.Text(0) != call.caller().account_id);
        const size_t before = wanted.size();
        for (fleet::SurfaceReading& reading : *machine.mutable_heartbeat()->mutable_surfaces()) {
          if (!reading.listing().digest().empty() && with_models(row.Text(1), reading)) {
            wanted[std::pair(row.Text(1), reading.surface())] = reading.mutable_listing();
          }
        }
        if (wanted.size() > before) lacking.push_back({row.Text(1), row.Text(0)});
        return absl::OkStatus();
      }));
  ABSL_RETURN_IF_ERROR(
      ForEachRow(call, "SELECT account_id, machine_id, surface, models FROM machine_models",
                 lacking, [&](const SqlRow& row) {
                   const auto listing = wanted.find(std::pair(row.Text(1), row.Text(2)));
                   return listing == wanted.end() || listing->second->MergeFromString(row.Text(3))
                              ? absl::OkStatus()
                              : Damaged(row.Text(1));
                 }));
  return machines;
}

absl::StatusOr<LiveLanes> CountLiveLanes(Call& call) {
  LiveLanes lanes;
  for (const LaneCounter& counter : Registered<LaneCounter>::All()) {
    ABSL_ASSIGN_OR_RETURN(const LiveLanes counted, counter.count(call));
    for (const auto& [machine, count] : counted) lanes[machine] += count;
  }
  return lanes;
}

}  // namespace yoke
