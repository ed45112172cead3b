// Runs a test on both stores.
//
//   class MyTest : public StoreTest {};
//   YOKE_ON_BOTH_STORES(MyTest);
//   TEST_P(MyTest, Works) { Store store(NewDriver(), ...); }

#ifndef YOKE_STORE_TESTING_H_
#define YOKE_STORE_TESTING_H_

#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "yoke/store/driver.h"

namespace yoke {

// Each test has an empty database. PostgreSQL is started once for the test program.
class StoreTest : public testing::TestWithParam<Dialect> {
 protected:
  StoreTest();

  // Every driver of one test reaches the same database, as another process would.
  std::unique_ptr<SqlDriver> NewDriver() const;

 private:
  std::string address_;
};

#define YOKE_ON_BOTH_STORES(suite)                                                          \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(Dialect::kSqlite, Dialect::kPostgres),  \
                           [](const testing::TestParamInfo<Dialect>& info) {                \
                             return info.param == Dialect::kSqlite ? "Sqlite" : "Postgres"; \
                           })

}  // namespace yoke

#endif  // YOKE_STORE_TESTING_H_
