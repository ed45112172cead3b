// The database behind a universe: SQLite or PostgreSQL, with a pool of connections.

#ifndef YOKE_STORE_STORE_H_
#define YOKE_STORE_STORE_H_

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "yoke/store/driver.h"
#include "yoke/store/migrations.h"
#include "yoke/store/signals.h"
#include "yoke/store/sql.h"

namespace yoke {

class Store;

// Serializable. It begins with its first statement, and rolls back unless committed. See sql.h for
// the SQL. Not thread-safe.
class Transaction {
 public:
  Transaction(Store& store, Partition partition, bool write)
      : store_(store), partition_(partition), write_(write) {}
  Transaction(const Transaction&) = delete;
  ~Transaction();

  Dialect dialect() const;

  absl::Status Exec(std::string_view sql, SqlArgs args = {});
  // Returns the number of rows inserted, updated or deleted.
  absl::StatusOr<int64_t> Change(std::string_view sql, SqlArgs args = {});
  absl::StatusOr<std::vector<SqlRow>> Query(std::string_view sql, SqlArgs args = {});
  // The first row, if any.
  absl::StatusOr<std::optional<SqlRow>> QueryRow(std::string_view sql, SqlArgs args = {});
  // The first column of the first row; 0 if there is none.
  absl::StatusOr<int64_t> QueryInt(std::string_view sql, SqlArgs args = {});
  // Stops at the visitor's first error. The visitor may move from the row, and may read the store.
  absl::Status ForEach(std::string_view sql, SqlArgs args, RowVisitor visit);

  // A topic is made of letters, digits and "-_.:". See Signals.
  absl::Status Commit(std::span<const std::string> topics = {});

  // The first failure of a statement, which dooms the transaction.
  const absl::Status& status() const { return status_; }

 private:
  absl::StatusOr<int64_t> Run(std::string_view sql, SqlArgs args, RowVisitor visit);

  Store& store_;
  Partition partition_;
  bool write_;
  std::unique_ptr<SqlConnection> connection_;  // Held from the beginning to the end.
  absl::Status status_;
};

// Thread-safe. It connects, and migrates, when first used.
class Store {
 public:
  static constexpr int kDefaultConnections = 16;

  Store(std::unique_ptr<SqlDriver> driver, std::vector<Schema> schemas,
        int max_connections = kDefaultConnections);

  Dialect dialect() const { return driver_->dialect(); }
  Signals& signals() { return signals_; }

  // Overwrites what deleted rows left on disk, as far as the database allows, and frees the space.
  absl::Status Scrub(Partition partition);

 private:
  friend class Transaction;

  struct Pool {
    std::mutex mutex;
    std::condition_variable released;
    std::vector<std::unique_ptr<SqlConnection>> idle;
    int in_use = 0;
    bool writing = false;  // SQLite's writers queue here rather than poll for its lock.
    bool migrated = false;
  };

  Pool& PoolOf(Partition partition);
  absl::StatusOr<std::unique_ptr<SqlConnection>> Connect(Partition partition);
  absl::StatusOr<std::unique_ptr<SqlConnection>> Begin(Partition partition, bool write);
  void Release(Partition partition, bool write, std::unique_ptr<SqlConnection> connection);

  std::unique_ptr<SqlDriver> driver_;
  std::vector<Schema> schemas_;
  int max_connections_;
  Pool pools_[2];
  Signals signals_;
};

}  // namespace yoke

#endif  // YOKE_STORE_STORE_H_
