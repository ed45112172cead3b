// What the doctor asks of a store. Nothing here changes a row.

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/timestamp.h"
#include "yoke/api/doctor/doctor.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

absl::StatusOr<api::StorePing> Ping(Call& call, const api::Empty&) {
  // A read-only store refuses even a write that matches nothing.
  ABSL_RETURN_IF_ERROR(call.db().Exec("UPDATE accounts SET name = name WHERE 1 = 0"));
  api::StorePing ping;
  if (!call.caller().holds_store) {
    *ping.mutable_at() = ToTimestamp(call.now());
  } else if (call.db().dialect() == Dialect::kPostgres) {
    ABSL_ASSIGN_OR_RETURN(
        const int64_t millis,
        call.db().QueryInt("SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"));
    *ping.mutable_at() = ToTimestamp(absl::FromUnixMillis(millis));
  }
  return ping;
}

absl::Status VerifyFile(Transaction& file, std::string_view name) {
  const auto damaged = [&](std::string_view how) {
    return Refusal("store_damaged", absl::StrCat("The store's ", name, " is damaged: ", how),
                   "Stop the relay or the server, move the store's folder aside, then restore a "
                   "backup: yoke universe import FILE");
  };
  ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> faults, file.Query("PRAGMA integrity_check(1)"));
  if (faults.empty() || faults[0].Text(0) != "ok")
    return damaged(faults.empty() ? "" : faults[0].Text(0));
  ABSL_ASSIGN_OR_RETURN(const auto orphan, file.QueryRow("PRAGMA foreign_key_check"));
  if (!orphan) return absl::OkStatus();
  return damaged(
      absl::StrCat("a row of ", orphan->Text(0), " has lost its row in ", orphan->Text(2), "."));
}

absl::Status VerifyPostgres(Transaction& db) {
  ABSL_ASSIGN_OR_RETURN(
      const auto invalid,
      db.QueryRow("SELECT CAST(c.relname AS TEXT) FROM pg_index i JOIN pg_class c ON c.oid = "
                  "i.indexrelid WHERE NOT i.indisvalid AND pg_table_is_visible(c.oid)"));
  if (invalid) {
    return Refusal("store_damaged", absl::StrCat("The index ", invalid->Text(0), " is not valid."),
                   absl::StrCat("In psql, run `REINDEX INDEX ", invalid->Text(0), "`."));
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t failures,
                        db.QueryInt("SELECT COALESCE(checksum_failures, 0) FROM pg_stat_database "
                                    "WHERE datname = current_database()"));
  if (failures == 0) return absl::OkStatus();
  return Refusal("store_damaged",
                 absl::StrCat("PostgreSQL has met ", failures, " pages with a bad checksum."),
                 "Restore a backup into a new database: yoke universe import FILE");
}

absl::StatusOr<api::StoreVerification> Verify(Call& call, const api::Empty&) {
  api::StoreVerification result;
  if (call.db().dialect() == Dialect::kPostgres) {
    ABSL_RETURN_IF_ERROR(VerifyPostgres(call.db()));
    result.set_verified("PostgreSQL reports no invalid index and no bad page.");
  } else {
    ABSL_RETURN_IF_ERROR(VerifyFile(call.db(), "main.db"));
    ABSL_RETURN_IF_ERROR(VerifyFile(call.archive(), "archive.db"));
    result.set_verified("Every page, index and reference is sound.");
  }
  return result;
}

absl::StatusOr<api::Empty> PingArchive(Call& call, const api::Empty& request) {
  ABSL_RETURN_IF_ERROR(call.archive().Exec("UPDATE capture_devices SET name = name WHERE 1 = 0"));
  return request;
}

constexpr int kUnseen = FunctionRules::kIdempotent | FunctionRules::kQuiet;

const Registered<Domain> kDomain({
    .name = "doctor",
    .functions =
        {
            {"doctor.ping", {Access::kAccount, Effect::kWrites, kUnseen}, &Ping},
            {"doctor.ping_archive",
             {Access::kAccount, Effect::kWritesArchive, kUnseen},
             &PingArchive},
            {"doctor.verify", {Access::kAdministrator, Effect::kReads}, &Verify},
        },
});

}  // namespace
}  // namespace yoke
