#include "yoke/store/testing.h"

#include <csignal>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/subprocess.h"
#include "base/testing.h"

namespace yoke {
namespace {

// Listens only on an abstract Unix socket, since a test's folder is too deep for a named one.
class Postgres {
 public:
  Postgres() {
    const std::string bin = YOKE_POSTGRES_BIN;
    const std::string data = NewTestDirectory();
    RunForOutput(
        {{bin + "/initdb", "--no-sync", "--no-locale", "-EUTF8", "-Uyoke", "-Atrust", data}})
        .value();
    server_.emplace(Subprocess::Start({{bin + "/postgres", "-F", "-D", data, "-h", "", "-k",
                                        socket_, "-c", "shared_buffers=16MB"}},
                                      {})
                        .value());
    const absl::Time deadline = absl::Now() + absl::Minutes(1);
    while (!Connect().ok() && absl::Now() < deadline) absl::SleepFor(absl::Milliseconds(20));
  }

  ~Postgres() {
    server_->SignalGroup(SIGQUIT);
    server_->Wait();
  }

  // A schema is as good as a database, and far quicker to make.
  std::string NewDsn() {
    const std::string schema = "s" + RandomHex(6);
    ABSL_EXPECT_OK(Connect().value()->RunScript("CREATE SCHEMA " + schema));
    return absl::StrCat(dsn_, " options=-csearch_path=", schema);
  }

 private:
  absl::StatusOr<std::unique_ptr<SqlConnection>> Connect() const {
    return NewPostgresDriver(dsn_)->Connect(Partition::kMain);
  }

  std::string socket_ = "@yoke-" + RandomHex(8);
  std::string dsn_ = "user=yoke dbname=postgres host=" + socket_;
  std::optional<Subprocess> server_;
};

}  // namespace

StoreTest::StoreTest() {
  if (GetParam() == Dialect::kSqlite) {
    address_ = NewTestDirectory();
  } else {
    static Postgres postgres;
    address_ = postgres.NewDsn();
  }
}

std::unique_ptr<SqlDriver> StoreTest::NewDriver() const {
  return GetParam() == Dialect::kSqlite ? NewSqliteDriver(address_) : NewPostgresDriver(address_);
}

}  // namespace yoke
