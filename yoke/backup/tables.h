// Copies tables between any two stores, knowing nothing of what they mean.

#ifndef YOKE_BACKUP_TABLES_H_
#define YOKE_BACKUP_TABLES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "yoke/store/store.h"

namespace yoke {

struct TableColumn {
  std::string name;
  SqlValue::Type type;
  bool counted = false;  // PostgreSQL numbers it from a sequence.
};

struct StoredTable {
  std::string name;
  std::vector<TableColumn> columns;
  Transaction* db;  // The one that reaches it.
};

// The domains' tables that `db` reaches, each after those that it refers to.
absl::StatusOr<std::vector<StoredTable>> ListTables(Transaction& db);

// Adds the rows of `from` that meet the SQL condition `where` to the table of the same name.
absl::Status CopyRows(Transaction& from, const StoredTable& to, std::string_view where);

}  // namespace yoke

#endif  // YOKE_BACKUP_TABLES_H_
