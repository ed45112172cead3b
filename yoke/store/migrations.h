// Brings a store's tables up to date.

#ifndef YOKE_STORE_MIGRATIONS_H_
#define YOKE_STORE_MIGRATIONS_H_

#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "yoke/store/driver.h"

namespace yoke {

// One step of a domain's tables. Once released it is never edited: a change is a further step.
struct Migration {
  Partition partition = Partition::kMain;
  std::string_view sql;  // For both stores; see sql.h. It refers to no other domain's tables.
  std::string_view sqlite_only;
  std::string_view postgres_only;
};

struct Schema {
  std::string_view domain;
  std::span<const Migration> migrations;
};

// Applies the missing steps of `partition`, all or none. A store that has steps which `schemas`
// lack is refused untouched, as `store_too_new`.
absl::Status Migrate(SqlConnection& connection, Dialect dialect, Partition partition,
                     std::span<const Schema> schemas);

}  // namespace yoke

#endif  // YOKE_STORE_MIGRATIONS_H_
