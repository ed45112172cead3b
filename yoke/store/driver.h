// What a database must offer to be a Store. Only store.cc uses this.

#ifndef YOKE_STORE_DRIVER_H_
#define YOKE_STORE_DRIVER_H_

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/poll.h"
#include "yoke/store/sql.h"

namespace yoke {

// SQLite has one writer for a file, so captured data has a file of its own. On PostgreSQL both are
// one database. A query never names tables of both.
enum class Partition { kMain, kArchive };

using RowVisitor = absl::FunctionRef<absl::Status(SqlRow&)>;

// Used by one thread at a time. A conflict that a new attempt may not meet is absl::IsAborted.
class SqlConnection {
 public:
  virtual ~SqlConnection() = default;

  virtual absl::Status Begin(bool write) = 0;
  // Commits, and tells every listener about the topics.
  virtual absl::Status Commit(std::span<const std::string> topics) = 0;
  // Returns the number of rows changed. The visitor may run other statements.
  virtual absl::StatusOr<int64_t> Run(std::string_view sql, SqlArgs args, RowVisitor visit) = 0;
  virtual absl::Status RunScript(const std::string& sql) = 0;
  // Outside a transaction: overwrites what deleted rows left on disk, and gives the space back.
  virtual absl::Status Scrub() = 0;
};

class SqlDriver {
 public:
  virtual ~SqlDriver() = default;

  virtual Dialect dialect() const = 0;
  virtual absl::StatusOr<std::unique_ptr<SqlConnection>> Connect(Partition partition) = 0;

  // Reports committed topics until `stop` or a failure. An empty topic stands for all of them; it
  // is reported once listening has begun, and whenever some may have been missed.
  virtual absl::Status Listen(const Event& stop,
                              const std::function<void(std::string_view)>& report) = 0;
};

std::unique_ptr<SqlDriver> NewSqliteDriver(std::string directory);
// Both partitions in one file, for exports. Only one of them can be written at a time.
std::unique_ptr<SqlDriver> NewSqliteFileDriver(const std::string& path);
std::unique_ptr<SqlDriver> NewPostgresDriver(std::string dsn);

}  // namespace yoke

#endif  // YOKE_STORE_DRIVER_H_
