#include "yoke/store/migrations.h"

#include <map>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"

namespace yoke {
namespace {

using Steps = std::map<std::pair<std::string, int64_t>, const Migration*>;

// The steps, by domain and number, that the store has not taken.
absl::StatusOr<Steps> Missing(SqlConnection& connection, Partition partition,
                              std::span<const Schema> schemas) {
  Steps steps;
  for (const Schema& schema : schemas) {
    for (int64_t number = 0; const Migration& step : schema.migrations) {
      ++number;
      if (step.partition == partition) steps[{std::string(schema.domain), number}] = &step;
    }
  }
  const auto taken = [&](SqlRow& row) {
    if (steps.erase({row.Text(0), row.Int(1)}) == 1) return absl::OkStatus();
    return Refusal("store_too_new",
                   absl::StrCat("A newer Yoke wrote this store (", row.Text(0), ", step ",
                                row.Int(1), "). Nothing was changed."),
                   "Upgrade Yoke on this computer.");
  };
  ABSL_RETURN_IF_ERROR(connection
                           .Run("SELECT domain, step FROM migrations WHERE archive = ?",
                                {partition == Partition::kArchive}, taken)
                           .status());
  return steps;
}

}  // namespace

absl::Status Migrate(SqlConnection& connection, Dialect dialect, Partition partition,
                     std::span<const Schema> schemas) {
  absl::StatusOr<Steps> missing = Missing(connection, partition, schemas);
  // An internal error here is a new store, which lacks the table.
  if (missing.ok() ? missing->empty() : !absl::IsInternal(missing.status())) {
    return missing.status();
  }
  ABSL_RETURN_IF_ERROR(dialect == Dialect::kSqlite
                           ? connection.Begin(true)
                           : connection.RunScript("BEGIN ISOLATION LEVEL READ COMMITTED;"
                                                  "SELECT pg_advisory_xact_lock(8688)"));
  ABSL_RETURN_IF_ERROR(connection.RunScript(
      TranslateSchema("CREATE TABLE IF NOT EXISTS migrations (domain TEXT, step INTEGER, "
                      "archive INTEGER NOT NULL, PRIMARY KEY (domain, step))",
                      dialect)));
  ABSL_ASSIGN_OR_RETURN(const Steps steps, Missing(connection, partition, schemas));
  for (const auto& [key, step] : steps) {
    ABSL_RETURN_IF_ERROR(connection.RunScript(
        absl::StrCat(TranslateSchema(step->sql, dialect), ";",
                     dialect == Dialect::kSqlite ? step->sqlite_only : step->postgres_only, ";",
                     "INSERT INTO migrations VALUES ('", key.first, "', ", key.second, ", ",
                     partition == Partition::kArchive ? 1 : 0, ")")));
  }
  return connection.Commit({});
}

}  // namespace yoke
