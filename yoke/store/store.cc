#include "yoke/store/store.h"

#include <chrono>
#include <forward_list>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/refusal.h"
#include "base/text.h"
#include "utf8_validity.h"

namespace yoke {
namespace {

absl::Status IgnoreRow(SqlRow&) { return absl::OkStatus(); }

bool NeedsMending(const SqlValue& value) {
  return value.type == SqlValue::Type::kText &&
         (absl::StrContains(value.bytes, '\0') || !utf8_range::IsStructurallyValid(value.bytes));
}

}  // namespace

Transaction::~Transaction() {
  if (connection_ == nullptr) return;
  if (!connection_->RunScript("ROLLBACK").ok()) connection_.reset();
  store_.Release(partition_, write_, std::move(connection_));
}

Dialect Transaction::dialect() const { return store_.dialect(); }

absl::StatusOr<int64_t> Transaction::Run(std::string_view sql, SqlArgs args, RowVisitor visit) {
  if (status_.ok() && connection_ == nullptr) {
    auto begun = store_.Begin(partition_, write_);
    status_ = begun.status();
    if (begun.ok()) connection_ = *std::move(begun);
  }
  ABSL_RETURN_IF_ERROR(status_);

  // PostgreSQL refuses such text, so both stores get it mended.
  std::vector<SqlValue> mended;
  std::forward_list<std::string> texts;
  for (size_t i = 0; i < args.size(); ++i) {
    if (!NeedsMending(args[i])) continue;
    if (mended.empty()) mended.assign(args.begin(), args.end());
    mended[i].bytes = texts.emplace_front(
        ValidUtf8(absl::StrReplaceAll(args[i].bytes, {{std::string_view("\0", 1), "\xFF"}})));
  }
  bool visitor_stopped = false;
  auto changed = connection_->Run(sql, mended.empty() ? args : mended, [&](SqlRow& row) {
    absl::Status visited = visit(row);
    visitor_stopped = !visited.ok();
    return visited;
  });
  if (!visitor_stopped) status_.Update(changed.status());
  return changed;
}

absl::Status Transaction::Exec(std::string_view sql, SqlArgs args) {
  return Run(sql, args, IgnoreRow).status();
}

absl::StatusOr<int64_t> Transaction::Change(std::string_view sql, SqlArgs args) {
  return Run(sql, args, IgnoreRow);
}

absl::Status Transaction::ForEach(std::string_view sql, SqlArgs args, RowVisitor visit) {
  return Run(sql, args, visit).status();
}

absl::StatusOr<std::vector<SqlRow>> Transaction::Query(std::string_view sql, SqlArgs args) {
  std::vector<SqlRow> rows;
  ABSL_RETURN_IF_ERROR(ForEach(sql, args, [&](SqlRow& row) {
    rows.push_back(std::move(row));
    return absl::OkStatus();
  }));
  return rows;
}

absl::StatusOr<std::optional<SqlRow>> Transaction::QueryRow(std::string_view sql, SqlArgs args) {
  std::optional<SqlRow> first;
  ABSL_RETURN_IF_ERROR(ForEach(sql, args, [&](SqlRow& row) {
    if (!first) first = std::move(row);
    return absl::OkStatus();
  }));
  return first;
}

absl::StatusOr<int64_t> Transaction::QueryInt(std::string_view sql, SqlArgs args) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<SqlRow> row, QueryRow(sql, args));
  return row ? row->Int(0) : 0;
}

absl::Status Transaction::Commit(std::span<const std::string> topics) {
  if (connection_ == nullptr && !topics.empty()) ABSL_RETURN_IF_ERROR(Exec("SELECT 1"));
  if (!status_.ok() || connection_ == nullptr) return status_;
  status_ = connection_->Commit(topics);
  if (status_.ok()) store_.Release(partition_, write_, std::move(connection_));
  return status_;
}

Store::Store(std::unique_ptr<SqlDriver> driver, std::vector<Schema> schemas, int max_connections)
    : driver_(std::move(driver)),
      schemas_(std::move(schemas)),
      max_connections_(max_connections),
      signals_(*driver_) {}

Store::Pool& Store::PoolOf(Partition partition) {
  return pools_[dialect() == Dialect::kSqlite ? static_cast<int>(partition) : 0];
}

absl::StatusOr<std::unique_ptr<SqlConnection>> Store::Connect(Partition partition) {
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<SqlConnection> connection, driver_->Connect(partition));
  Pool& pool = PoolOf(partition);
  const std::lock_guard lock(pool.mutex);
  for (const Partition part : {Partition::kMain, Partition::kArchive}) {
    if (!pool.migrated && &PoolOf(part) == &pool) {
      ABSL_RETURN_IF_ERROR(Migrate(*connection, dialect(), part, schemas_));
    }
  }
  pool.migrated = true;
  return connection;
}

absl::StatusOr<std::unique_ptr<SqlConnection>> Store::Begin(Partition partition, bool write) {
  Pool& pool = PoolOf(partition);
  const bool exclusive = write && dialect() == Dialect::kSqlite;
  // A SQLite reader may hold one partition while it opens the other, so it must never queue.
  const auto has_room = [&] {
    return dialect() == Dialect::kSqlite ? !(exclusive && pool.writing)
                                         : pool.in_use < max_connections_;
  };
  std::unique_ptr<SqlConnection> connection;
  {
    std::unique_lock lock(pool.mutex);
    if (!pool.released.wait_for(lock, std::chrono::seconds(30), has_room)) {
      return Refusal("store_busy", "The store had no free connection for 30 seconds.", "Try again.",
                     absl::StatusCode::kUnavailable);
    }
    ++pool.in_use;
    pool.writing |= exclusive;
    if (!pool.idle.empty()) {
      connection = std::move(pool.idle.back());
      pool.idle.pop_back();
    }
  }
  // An idle connection may have died with a restart of the database.
  if (connection != nullptr && connection->Begin(write).ok()) return connection;
  if (connection != nullptr) {
    // So have the others; and SQLite's share files that were opened while they were read-only.
    connection.reset();
    const std::lock_guard lock(pool.mutex);
    pool.idle.clear();
  }
  absl::StatusOr<std::unique_ptr<SqlConnection>> fresh = Connect(partition);
  absl::Status begun = fresh.ok() ? (*fresh)->Begin(write) : fresh.status();
  if (begun.ok()) return fresh;
  Release(partition, write, nullptr);
  return begun;
}

void Store::Release(Partition partition, bool write, std::unique_ptr<SqlConnection> connection) {
  Pool& pool = PoolOf(partition);
  const std::lock_guard lock(pool.mutex);
  --pool.in_use;
  if (write) pool.writing = false;
  if (connection != nullptr && std::ssize(pool.idle) < max_connections_) {
    pool.idle.push_back(std::move(connection));
  }
  if (write || dialect() == Dialect::kPostgres) pool.released.notify_one();
}

absl::Status Store::Scrub(Partition partition) {
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<SqlConnection> connection, Connect(partition));
  return connection->Scrub();
}

}  // namespace yoke
