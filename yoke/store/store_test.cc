#include "yoke/store/store.h"

#include <thread>

#include "absl/time/clock.h"
#include "base/testing.h"
#include "yoke/store/testing.h"

namespace yoke {
namespace {

constexpr Migration kSteps[] = {
    {.sql = "CREATE TABLE things (n SERIAL_KEY, name TEXT UNIQUE, bytes BLOB, count INTEGER, "
            "share REAL)"},
    {.partition = Partition::kArchive, .sql = "CREATE TABLE old (name TEXT)"},
    {.sql = "ALTER TABLE things ADD COLUMN colour TEXT NOT NULL DEFAULT 'red'"},
};

class Stores : public StoreTest {
 protected:
  Store Open(size_t steps) { return {NewDriver(), {{"test", std::span(kSteps).first(steps)}}}; }

  static absl::Status Insert(Store& store, std::string_view name) {
    Transaction db(store, Partition::kMain, true);
    db.Exec("INSERT INTO things (name) VALUES (?)", {name}).IgnoreError();
    return db.Commit({{"things"}});
  }

  static int64_t Count(Store& store) {
    return Transaction(store, Partition::kMain, false)
        .QueryInt("SELECT COUNT(*) FROM things")
        .value();
  }
};
YOKE_ON_BOTH_STORES(Stores);

TEST_P(Stores, ValuesComeBackAlike) {
  Store store = Open(3);
  Transaction db(store, Partition::kMain, true);
  const std::string bytes("\xFF\0?", 3);
  const char* insert = "INSERT INTO things (name, bytes, count, share) VALUES (?, ?, ?, ?)";
  ABSL_ASSERT_OK(db.Exec(insert, {bytes, Blob{bytes}, -(int64_t{1} << 40), 0.5}));
  ABSL_ASSERT_OK(db.Exec(insert, {"", Blob{}, std::optional<int>(), std::nullopt}));

  const auto rows = db.Query("SELECT name, bytes, count, share FROM things ORDER BY n").value();
  EXPECT_EQ(rows[0].Text(0), "��?");
  EXPECT_EQ(rows[0].Text(1), bytes);
  EXPECT_EQ(rows[0].Real(3), 0.5);
  EXPECT_FALSE(rows[1].IsNull(0) || rows[1].IsNull(1));
  EXPECT_TRUE(rows[1].IsNull(2));
  EXPECT_EQ(db.QueryInt("SELECT SUM(count) FROM things").value(), -(int64_t{1} << 40));
  EXPECT_EQ(db.Change("DELETE FROM things WHERE name <> '?' AND ?1 = ?1", {1}).value(), 2);
}

TEST_P(Stores, AFailedStatementDoomsItsTransaction) {
  Store store = Open(3);
  ABSL_ASSERT_OK(Insert(store, "a"));
  EXPECT_FALSE(Insert(store, "a").ok());
  ABSL_ASSERT_OK(Transaction(store, Partition::kMain, true).Exec("DELETE FROM things"));
  EXPECT_FALSE(Transaction(store, Partition::kMain, false).Exec("DELETE FROM things").ok());
  EXPECT_EQ(Count(store), 1);
}

TEST_P(Stores, MigratesForwardAndRefusesANewerStore) {
  Store first = Open(1);
  ABSL_ASSERT_OK(Insert(first, "a"));
  Store newest = Open(3);
  EXPECT_EQ(Transaction(newest, Partition::kMain, false)
                .Query("SELECT colour FROM things")
                ->at(0)
                .Text(0),
            "red");
  Store older = Open(2);
  EXPECT_THAT(Insert(older, "b"), IsRefused("store_too_new"));
  EXPECT_EQ(Count(newest), 1);
}

TEST_P(Stores, ManyOpenANewStoreAtOnce) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([this, i] {
      Store store = Open(3);
      ABSL_EXPECT_OK(Insert(store, std::to_string(i)));
    });
  }
  threads.clear();
  Store store = Open(3);
  EXPECT_EQ(Count(store), 8);
}

TEST_P(Stores, AnArchiveWriterDoesNotHoldUpTheMainPartition) {
  Store store = Open(3);
  Transaction import(store, Partition::kArchive, true);
  ABSL_ASSERT_OK(import.Exec("INSERT INTO old VALUES ('x')"));
  ABSL_EXPECT_OK(Insert(store, "a"));
  ABSL_EXPECT_OK(import.Commit());
  ABSL_EXPECT_OK(store.Scrub(Partition::kArchive));
}

TEST_P(Stores, ACommitWakesAWaiterOfAnotherStoreObject) {
  Store waiter = Open(3);
  Store writer = Open(3);
  // The first wait ends when listening has begun. Without the commit, the second would never end.
  ASSERT_TRUE(waiter.signals().Wait("things", 0, absl::InfiniteFuture()));
  const uint64_t position = waiter.signals().Position();
  ABSL_ASSERT_OK(Insert(writer, "a"));
  EXPECT_TRUE(waiter.signals().Wait("things", position, absl::InfiniteFuture()));
  waiter.signals().Interrupt();
  EXPECT_FALSE(waiter.signals().Wait("other", position, absl::InfiniteFuture()));
}

}  // namespace
}  // namespace yoke
