#include "yoke/backup/tables.h"

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace yoke {
namespace {

constexpr size_t kBatchRows = 100;
constexpr size_t kBatchBytes = 8 << 20;

// Both give: table, column, type, whether it has a sequence; in the order of creation.
constexpr std::string_view kSqliteColumns =
    "SELECT s.name, c.name, c.type, 0 FROM sqlite_schema s, pragma_table_list(s.name) t, "
    "pragma_table_info(s.name) c WHERE s.type = 'table' AND t.type <> 'shadow' "
    "AND s.name NOT IN ('migrations', 'sqlite_sequence', 'sqlite_stat1', 'sqlite_stat4') ORDER BY "
    "s.rowid, c.cid";
constexpr std::string_view kPostgresColumns =
    "SELECT t.relname, c.attname, format_type(c.atttypid, NULL), c.attidentity <> '' FROM pg_class "
    "t "
    "JOIN pg_attribute c ON c.attrelid = t.oid WHERE t.relnamespace = "
    "current_schema()::regnamespace "
    "AND t.relkind = 'r' AND t.relname <> 'migrations' AND c.attnum > 0 AND NOT c.attisdropped "
    "ORDER BY t.oid, c.attnum";

SqlValue::Type TypeCalled(std::string_view name) {
  if (absl::StrContainsIgnoreCase(name, "int")) return SqlValue::Type::kInteger;
  if (name == "REAL" || name == "double precision") return SqlValue::Type::kReal;
  return name == "BLOB" || name == "bytea" ? SqlValue::Type::kBlob : SqlValue::Type::kText;
}

std::string Quoted(std::string_view name) { return absl::StrCat("\"", name, "\""); }

absl::Status Insert(const StoredTable& table, std::string_view columns, std::vector<SqlRow>& rows) {
  if (rows.empty()) return absl::OkStatus();
  std::vector<SqlValue> values;
  for (const SqlRow& row : rows) {
    for (int i = 0; i < std::ssize(table.columns); ++i) {
      const SqlValue::Type type = table.columns[i].type;
      SqlValue value = type == SqlValue::Type::kInteger ? SqlValue(row.Int(i))
                       : type == SqlValue::Type::kReal  ? SqlValue(row.Real(i))
                                                        : SqlValue(row.Text(i));
      // A typed NULL, so that every batch is the same statement.
      value.type = type;
      value.null = row.IsNull(i);
      values.push_back(value);
    }
  }
  const std::vector<std::string> tuples(rows.size(), Placeholders(table.columns.size()));
  ABSL_RETURN_IF_ERROR(
      table.db->Exec(absl::StrCat("INSERT INTO ", Quoted(table.name), " (", columns, ") VALUES (",
                                  absl::StrJoin(tuples, "),("), ")"),
                     values));
  rows.clear();
  return absl::OkStatus();
}

// PostgreSQL would otherwise send the whole table at once.
absl::Status Stream(Transaction& db, std::string_view table, const std::string& query,
                    RowVisitor visit) {
  if (db.dialect() == Dialect::kSqlite) return db.ForEach(query, {}, visit);
  const std::string cursor = Quoted(absl::StrCat("copy_", table));
  ABSL_RETURN_IF_ERROR(db.Exec(absl::StrCat("DECLARE ", cursor, " CURSOR FOR ", query)));
  for (int64_t fetched = 1; fetched > 0;) {
    fetched = 0;
    ABSL_RETURN_IF_ERROR(
        db.ForEach(absl::StrCat("FETCH ", kBatchRows, " FROM ", cursor), {}, [&](SqlRow& row) {
          ++fetched;
          return visit(row);
        }));
  }
  return db.Exec("CLOSE " + cursor);
}

}  // namespace

absl::StatusOr<std::vector<StoredTable>> ListTables(Transaction& db) {
  std::vector<StoredTable> tables;
  ABSL_RETURN_IF_ERROR(db.ForEach(
      db.dialect() == Dialect::kSqlite ? kSqliteColumns : kPostgresColumns, {},
      [&](const SqlRow& row) {
        if (tables.empty() || tables.back().name != row.Text(0)) {
          tables.push_back({row.Text(0), {}, &db});
        }
        tables.back().columns.push_back({row.Text(1), TypeCalled(row.Text(2)), row.Bool(3)});
        return absl::OkStatus();
      }));
  return tables;
}

absl::Status CopyRows(Transaction& from, const StoredTable& to, std::string_view where) {
  const std::string columns = absl::StrJoin(
      to.columns, ", ",
      [](std::string* out, const TableColumn& column) { *out += Quoted(column.name); });
  std::vector<SqlRow> batch;
  size_t bytes = 0;
  ABSL_RETURN_IF_ERROR(Stream(
      from, to.name, absl::StrCat("SELECT ", columns, " FROM ", Quoted(to.name), " WHERE ", where),
      [&](SqlRow& row) {
        for (int i = 0; i < std::ssize(row.cells); ++i) bytes += row.Text(i).size();
        batch.push_back(std::move(row));
        if (batch.size() < kBatchRows && bytes < kBatchBytes) return absl::OkStatus();
        bytes = 0;
        return Insert(to, columns, batch);
      }));
  ABSL_RETURN_IF_ERROR(Insert(to, columns, batch));
  for (const TableColumn& column : to.columns) {
    if (!column.counted) continue;
    ABSL_RETURN_IF_ERROR(
        to.db->Exec(absl::StrCat("SELECT setval(pg_get_serial_sequence(?, ?), MAX(",
                                 Quoted(column.name), ")) FROM ", Quoted(to.name)),
                    {Quoted(to.name), column.name}));
  }
  return absl::OkStatus();
}

}  // namespace yoke
