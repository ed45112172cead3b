#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/file_watcher.h"
#include "base/refusal.h"
#include "sqlite3.h"
#include "yoke/store/driver.h"

namespace yoke {
namespace {

constexpr size_t kMaxCachedStatements = 512;
constexpr std::string_view kMakeWritable = "Make the file and its folder writable for you.";
constexpr std::string_view kFreeSpace = "Free some space on that disk and try again.";

// Processes wake each other by creating and removing a file, named for the topic, in this folder.
std::string WakeFolder(std::string_view directory) { return JoinPath(directory, "wake"); }

// SQLite's own handler backs off to 100 ms, which a hook or a claim would feel.
int WaitForLock(void*, int attempts) {
  absl::SleepFor(absl::Microseconds(attempts < 20 ? 100 : 1000));
  return attempts < 30'000 ? 1 : 0;
}

struct Finalizer {
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using Statement = std::unique_ptr<sqlite3_stmt, Finalizer>;

int Bind(sqlite3_stmt* statement, int index, const SqlValue& value) {
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();
  switch (value.null ? SqlValue::Type::kUntyped : value.type) {
    case SqlValue::Type::kInteger:
      return sqlite3_bind_int64(statement, index, value.integer);
    case SqlValue::Type::kReal:
      return sqlite3_bind_double(statement, index, value.real);
    case SqlValue::Type::kText:
      return sqlite3_bind_text64(statement, index, bytes, value.bytes.size(), nullptr, SQLITE_UTF8);
    case SqlValue::Type::kBlob:
      return sqlite3_bind_blob64(statement, index, bytes, value.bytes.size(), nullptr);
    case SqlValue::Type::kUntyped:
      break;
  }
  return sqlite3_bind_null(statement, index);
}

SqlRow::Cell ReadCell(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return static_cast<int64_t>(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
      return sqlite3_column_double(statement, column);
    default:
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      return std::string(bytes, bytes + sqlite3_column_bytes(statement, column));
  }
}

class SqliteConnection : public SqlConnection {
 public:
  explicit SqliteConnection(std::string path) : path_(std::move(path)) {}
  ~SqliteConnection() override { sqlite3_close_v2(db_); }

  absl::Status Open(Partition partition) {
    // SQLite would create it readable by all. mknod leaves alone the locks that this process holds.
    const bool fresh = mknod(path_.c_str(), S_IFREG | 0600, 0) == 0;
    if (!fresh && errno != EEXIST) return SystemError(errno, "create", path_);
    // SQLite gives these the file's mode, so they stay read-only after the file is mended.
    for (const std::string& beside : {path_ + "-wal", path_ + "-shm"}) {
      if (access(beside.c_str(), W_OK) != 0 && errno == EACCES &&
          access(path_.c_str(), W_OK) == 0) {
        chmod(beside.c_str(), 0600);
      }
    }
    if (sqlite3_open_v2(path_.c_str(), &db_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        nullptr) != SQLITE_OK) {
      return Error("open");
    }
    sqlite3_busy_handler(db_, WaitForLock, nullptr);
    // What a power cut takes from the archive is read again from the session files; a claim or a
    // launch cannot be, so the main file waits for the disk.
    const bool archive = partition == Partition::kArchive;
    ABSL_RETURN_IF_ERROR(RunScript(absl::StrCat(
        "PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; PRAGMA journal_size_limit=4194304;"
        "PRAGMA synchronous=",
        archive ? "NORMAL" : "FULL")));
    if (Exists(path_ + "-wal")) return absl::OkStatus();
    // Changing the journal mode does not wait for a lock, so processes take turns.
    ABSL_ASSIGN_OR_RETURN(const Fd turn, LockFile(path_ + "-lock", true));
    return RunScript(absl::StrCat(archive ? "PRAGMA page_size=16384;" : "",
                                  "PRAGMA auto_vacuum=INCREMENTAL; PRAGMA journal_mode=WAL"));
  }

  absl::Status Begin(bool write) override {
    // SQLite would begin, and this connection would go on failing after the file is mended.
    if (write && sqlite3_db_readonly(db_, "main") == 1) {
      return Refusal("store_read_only", absl::StrCat("The store ", path_, " is read-only."),
                     kMakeWritable, absl::StatusCode::kUnavailable);
    }
    writable_ = true;
    const absl::Status begun = RunScript(write ? "BEGIN IMMEDIATE" : "BEGIN");
    writable_ = write;
    return begun;
  }

  absl::Status Commit(std::span<const std::string> topics) override {
    ABSL_RETURN_IF_ERROR(RunScript("COMMIT"));
    for (const std::string& topic : topics) {
      const std::string path = JoinPath(WakeFolder(Dirname(path_)), topic);
      if (mknod(path.c_str(), S_IFREG | 0600, 0) == 0 || errno == EEXIST) unlink(path.c_str());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<int64_t> Run(std::string_view sql, SqlArgs args, RowVisitor visit) override {
    // A statement leaves the cache while it runs, so that the visitor may use the same one.
    auto cached = statements_.extract(sql);
    Statement statement = cached ? std::move(cached.mapped()) : nullptr;
    if (statement == nullptr) {
      sqlite3_stmt* prepared = nullptr;
      if (sqlite3_prepare_v2(db_, sql.data(), sql.size(), &prepared, nullptr) != SQLITE_OK) {
        return Error(sql);
      }
      statement.reset(prepared);
    }
    const absl::Cleanup keep = [&] {
      sqlite3_reset(statement.get());
      if (statements_.size() >= kMaxCachedStatements) statements_.clear();
      statements_.try_emplace(sql, std::move(statement));
    };
    if (!writable_ && sqlite3_stmt_readonly(statement.get()) == 0) {
      return absl::InternalError(absl::StrCat("A write in a read-only transaction: ", sql));
    }
    if (sqlite3_bind_parameter_count(statement.get()) != static_cast<int>(args.size())) {
      return absl::InternalError(absl::StrCat("The wrong number of parameters for: ", sql));
    }
    for (size_t i = 0; i < args.size(); ++i) {
      if (Bind(statement.get(), i + 1, args[i]) != SQLITE_OK) return Error(sql);
    }
    SqlRow row;
    int step = 0;
    while ((step = sqlite3_step(statement.get())) == SQLITE_ROW) {
      row.cells.resize(sqlite3_column_count(statement.get()));
      for (size_t i = 0; i < row.cells.size(); ++i) row.cells[i] = ReadCell(statement.get(), i);
      ABSL_RETURN_IF_ERROR(visit(row));
    }
    if (step != SQLITE_DONE) return Error(sql);
    return sqlite3_changes64(db_);
  }

  absl::Status RunScript(const std::string& sql) override {
    if (sqlite3_exec(db_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return Error(sql);
    return absl::OkStatus();
  }

  absl::Status Scrub() override {
    ABSL_RETURN_IF_ERROR(RunScript("PRAGMA incremental_vacuum"));
    int result = SQLITE_BUSY;
    // The busy handler is not asked while another connection is checkpointing.
    for (int attempts = 0; result == SQLITE_BUSY && WaitForLock(nullptr, attempts) != 0;
         attempts += 100) {
      result =
          sqlite3_wal_checkpoint_v2(db_, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
    }
    return result == SQLITE_OK ? absl::OkStatus() : Error("checkpoint");
  }

 private:
  absl::Status Error(std::string_view sql) const {
    const std::string message = absl::StrCat("The store ", path_, ": ", sqlite3_errmsg(db_), ".");
    const auto unavailable = [&](std::string_view code, std::string_view hint) {
      return Refusal(code, message, hint, absl::StatusCode::kUnavailable);
    };
    const int cause = sqlite3_system_errno(db_);
    if (sqlite3_errcode(db_) == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT)) {
      return Refusal("disk_full", absl::StrCat("The store ", path_, ": the disk is full."),
                     kFreeSpace, absl::StatusCode::kUnavailable);
    }
    switch (sqlite3_errcode(db_)) {
      case SQLITE_BUSY:
      case SQLITE_LOCKED:
        return unavailable("store_busy", "Stop the program that holds it, and try again.");
      case SQLITE_FULL:
        return unavailable("disk_full", kFreeSpace);
      case SQLITE_READONLY:
      case SQLITE_PERM:
      case SQLITE_CANTOPEN:
        return unavailable("store_read_only", kMakeWritable);
      case SQLITE_IOERR:
        return unavailable("store_io_error", "Check that the disk has room and is healthy.");
      case SQLITE_CORRUPT:
      case SQLITE_NOTADB:
        return unavailable("store_damaged",
                           "Move the file aside, then restore a backup: yoke universe import FILE");
      default:
        return absl::InternalError(absl::StrCat(message, " In: ", sql.substr(0, 300)));
    }
  }

  std::string path_;
  sqlite3* db_ = nullptr;
  bool writable_ = true;
  absl::flat_hash_map<std::string, Statement> statements_;
};

class SqliteDriver : public SqlDriver {
 public:
  SqliteDriver(std::string directory, std::string_view main, std::string_view archive)
      : directory_(std::move(directory)), main_(main), archive_(archive) {
    // Its memory statistics cost a global lock on every allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  }

  Dialect dialect() const override { return Dialect::kSqlite; }

  absl::StatusOr<std::unique_ptr<SqlConnection>> Connect(Partition partition) override {
    ABSL_RETURN_IF_ERROR(MakeDirectories(directory_));
    auto connection = std::make_unique<SqliteConnection>(
        JoinPath(directory_, partition == Partition::kMain ? main_ : archive_));
    ABSL_RETURN_IF_ERROR(connection->Open(partition));
    return connection;
  }

  absl::Status Listen(const Event& stop,
                      const std::function<void(std::string_view)>& report) override {
    ABSL_RETURN_IF_ERROR(MakeDirectories(WakeFolder(directory_)));
    ABSL_ASSIGN_OR_RETURN(FileWatcher watcher, FileWatcher::Create());
    ABSL_RETURN_IF_ERROR(watcher.Watch(WakeFolder(directory_)));
    report("");
    while (AwaitReadable({watcher.fd(), stop.fd()}, absl::InfiniteFuture()) && !stop.IsSet()) {
      const FileChanges events = watcher.Drain();
      if (events.incomplete) return absl::UnavailableError("Some events were lost.");
      for (const FileChange& change : events.changes) report(Basename(change.path));
    }
    return absl::OkStatus();
  }

 private:
  std::string directory_, main_, archive_;
};

}  // namespace

std::unique_ptr<SqlDriver> NewSqliteDriver(std::string directory) {
  return std::make_unique<SqliteDriver>(std::move(directory), "main.db", "archive.db");
}

std::unique_ptr<SqlDriver> NewSqliteFileDriver(const std::string& path) {
  return std::make_unique<SqliteDriver>(std::string(Dirname(path)), Basename(path), Basename(path));
}

}  // namespace yoke
