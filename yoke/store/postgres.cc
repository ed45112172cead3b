#include <endian.h>

#include <bit>
#include <cmath>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"
#include "yoke/store/driver.h"
#include "yoke/store/libpq.h"

namespace yoke {
namespace {

constexpr size_t kMaxPreparedStatements = 1000;

// Type numbers from PostgreSQL's catalogue.
enum : Oid {
  kBool = 16,
  kBytea = 17,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kFloat4 = 700,
  kFloat8 = 701,
  kNumeric = 1700,
};

const Libpq& Pq() { return Libpq::Get(); }

struct ResultDeleter {
  void operator()(PGresult* result) const { Pq().clear(result); }
};
using Result = std::unique_ptr<PGresult, ResultDeleter>;

int64_t BigEndian(std::string_view bytes) {
  uint64_t value = (bytes[0] & 0x80) != 0 ? ~uint64_t{0} : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return static_cast<int64_t>(value);
}

// What SUM and AVG return: a count of base-10000 digits, the first one's weight, a sign, a scale.
SqlRow::Cell ReadNumeric(std::string_view bytes) {
  const auto word = [&](size_t i) { return BigEndian(bytes.substr(2 * i, 2)); };
  long double value = 0;
  for (int64_t i = 0; i < word(0); ++i) value += word(4 + i) * std::pow(10000.0L, word(1) - i);
  if (word(2) != 0) value = -value;
  if (word(3) == 0) return static_cast<int64_t>(std::llround(value));
  return static_cast<double>(value);
}

SqlRow::Cell ReadCell(const PGresult* result, int row, int column) {
  if (Pq().getisnull(result, row, column) != 0) return {};
  const std::string_view bytes(Pq().getvalue(result, row, column),
                               Pq().getlength(result, row, column));
  switch (Pq().ftype(result, column)) {
    case kBool:
    case kInt2:
    case kInt4:
    case kInt8:
      return BigEndian(bytes);
    case kFloat4:
      return double{std::bit_cast<float>(static_cast<int32_t>(BigEndian(bytes)))};
    case kFloat8:
      return std::bit_cast<double>(BigEndian(bytes));
    case kNumeric:
      return ReadNumeric(bytes);
    default:
      return std::string(bytes);
  }
}

class PostgresConnection : public SqlConnection {
 public:
  ~PostgresConnection() override {
    if (db_ != nullptr) Pq().finish(db_);
  }

  absl::Status Open(const std::string& dsn) {
    if (Pq().handle == nullptr) {
      return Refusal("libpq_missing", "PostgreSQL's client library, libpq.so.5, cannot be loaded.",
                     "Install Yoke again, or install your system's libpq.");
    }
    // Checked apart, because libpq's own complaint would quote the password.
    PQconninfoOption* options = Pq().conninfoParse(dsn.c_str(), nullptr);
    if (options == nullptr) {
      return Refusal("dsn_invalid", "The PostgreSQL DSN cannot be read.",
                     "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE.");
    }
    Pq().conninfoFree(options);
    const char* const keys[] = {"connect_timeout", "tcp_user_timeout", "fallback_application_name",
                                "dbname",          "client_encoding",  nullptr};
    const char* const values[] = {"10", "30000", "yoke", dsn.c_str(), "UTF8", nullptr};
    db_ = Pq().connectdbParams(keys, values, 1);
    if (Pq().status(db_) != CONNECTION_OK) return Check(nullptr, "connect").status();
    Pq().setNoticeProcessor(db_, [](void*, const char*) {}, nullptr);
    return absl::OkStatus();
  }

  // Serializable, so that a handler sees what it would with SQLite's single writer.
  absl::Status Begin(bool write) override {
    const bool forget = prepared_.size() > kMaxPreparedStatements;
    if (forget) prepared_.clear();
    return RunScript(absl::StrCat("BEGIN ISOLATION LEVEL ",
                                  write ? "SERIALIZABLE" : "REPEATABLE READ READ ONLY",
                                  forget ? "; DEALLOCATE ALL" : ""));
  }

  absl::Status Commit(std::span<const std::string> topics) override {
    for (const std::string& topic : topics) {
      ABSL_RETURN_IF_ERROR(Run("SELECT pg_notify('yoke', ?)", {topic}, [](SqlRow&) {
                             return absl::OkStatus();
                           }).status());
    }
    return RunScript("COMMIT");
  }

  absl::StatusOr<int64_t> Run(std::string_view sql, SqlArgs args, RowVisitor visit) override {
    static constexpr Oid kOids[] = {0, kInt8, kFloat8, kText, kBytea};
    const int count = static_cast<int>(args.size());
    std::vector<Oid> types(count);
    std::vector<uint64_t> numbers(count);
    std::vector<const char*> values(count);
    std::vector<int> lengths(count);
    const std::vector<int> binary(count, 1);
    std::string key(sql);
    for (int i = 0; i < count; ++i) {
      const SqlValue& arg = args[i];
      types[i] = kOids[static_cast<int>(arg.type)];
      key += static_cast<char>(arg.type);
      std::string_view bytes = arg.bytes.empty() ? "" : arg.bytes;
      if (types[i] == kInt8 || types[i] == kFloat8) {
        numbers[i] = htobe64(types[i] == kInt8 ? arg.integer : std::bit_cast<int64_t>(arg.real));
        bytes = {reinterpret_cast<const char*>(&numbers[i]), sizeof numbers[i]};
      }
      values[i] = arg.null ? nullptr : bytes.data();
      lengths[i] = static_cast<int>(bytes.size());
    }
    auto statement = prepared_.find(key);
    if (statement == prepared_.end()) {
      std::string name = absl::StrCat("s", prepared_.size());
      ABSL_RETURN_IF_ERROR(
          Check(Pq().prepare(db_, name.c_str(), NumberParameters(sql).c_str(), count, types.data()),
                sql)
              .status());
      statement = prepared_.emplace(std::move(key), std::move(name)).first;
    }
    ABSL_ASSIGN_OR_RETURN(const Result result,
                          Check(Pq().execPrepared(db_, statement->second.c_str(), count,
                                                  values.data(), lengths.data(), binary.data(), 1),
                                sql));
    SqlRow row;
    for (int i = 0; i < Pq().ntuples(result.get()); ++i) {
      row.cells.resize(Pq().nfields(result.get()));
      for (size_t j = 0; j < row.cells.size(); ++j) row.cells[j] = ReadCell(result.get(), i, j);
      ABSL_RETURN_IF_ERROR(visit(row));
    }
    int64_t changed = 0;
    return absl::SimpleAtoi(Pq().cmdTuples(result.get()), &changed) ? changed : 0;
  }

  absl::Status RunScript(const std::string& sql) override {
    return Check(Pq().exec(db_, sql.c_str()), sql).status();
  }

  absl::Status Scrub() override { return RunScript("VACUUM"); }

  absl::Status Listen(const Event& stop, const std::function<void(std::string_view)>& report) {
    ABSL_RETURN_IF_ERROR(RunScript("LISTEN yoke"));
    report("");
    while (AwaitReadable({Pq().socket(db_), stop.fd()}, absl::InfiniteFuture()) && !stop.IsSet()) {
      if (Pq().consumeInput(db_) == 0) return Check(nullptr, "LISTEN").status();
      while (PGnotify* notification = Pq().notifies(db_)) {
        report(notification->extra);
        Pq().freemem(notification);
      }
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Result> Check(PGresult* raw, std::string_view sql) const {
    Result result(raw);
    const ExecStatusType outcome = Pq().resultStatus(raw);
    if (outcome == PGRES_COMMAND_OK || outcome == PGRES_TUPLES_OK) return result;
    const char* field = Pq().resultErrorField(raw, PG_DIAG_SQLSTATE);
    const std::string_view state = field == nullptr ? "08" : field;
    // Only the primary message: the detail can quote a row of another account.
    const char* primary = Pq().resultErrorField(raw, PG_DIAG_MESSAGE_PRIMARY);
    const std::string message =
        "PostgreSQL: " + OneLine(primary == nullptr ? Pq().errorMessage(db_) : primary);
    const auto refuse = [&](std::string_view code, std::string_view hint) {
      return Refusal(code, message, hint, absl::StatusCode::kUnavailable);
    };
    if (state.starts_with("40") || state == "23505") return absl::AbortedError(message);
    if (state == "53100") return refuse("disk_full", "Free some space on the database's disk.");
    if (state == "25006" || state == "42501") {
      return refuse("store_read_only", "Use a primary server and a role that owns the database.");
    }
    if (state.starts_with("08") || state.starts_with("53") || state.starts_with("57")) {
      return refuse("store_unreachable", "Start PostgreSQL or correct the DSN, and try again.");
    }
    return absl::InternalError(absl::StrCat(message, " In: ", sql.substr(0, 300)));
  }

  PGconn* db_ = nullptr;
  absl::flat_hash_map<std::string, std::string> prepared_;  // SQL and parameter types to name.
};

class PostgresDriver : public SqlDriver {
 public:
  explicit PostgresDriver(std::string dsn) : dsn_(std::move(dsn)) {}

  Dialect dialect() const override { return Dialect::kPostgres; }

  absl::StatusOr<std::unique_ptr<SqlConnection>> Connect(Partition) override {
    auto connection = std::make_unique<PostgresConnection>();
    ABSL_RETURN_IF_ERROR(connection->Open(dsn_));
    return connection;
  }

  absl::Status Listen(const Event& stop,
                      const std::function<void(std::string_view)>& report) override {
    PostgresConnection connection;
    ABSL_RETURN_IF_ERROR(connection.Open(dsn_));
    return connection.Listen(stop, report);
  }

 private:
  std::string dsn_;
};

}  // namespace

std::unique_ptr<SqlDriver> NewPostgresDriver(std::string dsn) {
  return std::make_unique<PostgresDriver>(std::move(dsn));
}

}  // namespace yoke
