#include "yoke/engine/universe.h"

#include <thread>

#include "google/protobuf/wrappers.pb.h"
#include "yoke/engine/testing.h"

namespace yoke {
namespace {

using Number = google::protobuf::Int64Value;

constexpr Migration kMigrations[] = {
    {.sql = "CREATE TABLE counter (n INTEGER); INSERT INTO counter VALUES (0)"},
    {.partition = Partition::kArchive, .sql = "CREATE TABLE kept (n INTEGER)"}};

// Answers once the counter has reached the request.
absl::StatusOr<Number> Await(Call& call, const Number& least) {
  ABSL_ASSIGN_OR_RETURN(const int64_t n, call.db().QueryInt("SELECT n FROM counter"));
  if (n < least.value()) call.WaitFor("counter/a", absl::Minutes(1));
  return Text<Number>(absl::StrCat("value: ", n));
}

// Reads and then writes, which loses updates unless transactions are serializable.
absl::StatusOr<Number> Add(Call& call, const Number& step) {
  ABSL_ASSIGN_OR_RETURN(const int64_t n, call.db().QueryInt("SELECT n FROM counter"));
  ABSL_RETURN_IF_ERROR(call.db().Exec("UPDATE counter SET n = ?", {n + step.value()}));
  if (step.value() < 0) return Refusal("negative", "No.", "Add something.");
  call.Notify("counter/a");
  return Await(call, {});
}

absl::StatusOr<Number> Import(Call& call, const Number& step) {
  ABSL_RETURN_IF_ERROR(call.archive().Exec("INSERT INTO kept VALUES (1)"));
  call.AtEnd([&](Call& end) { return Add(end, step).status(); });
  return Await(call, {});
}

const Registered<Domain> kDomain(
    {.name = "test",
     .migrations = kMigrations,
     .functions = {{"test.await", {Access::kAccount, Effect::kReads}, &Await},
                   {"test.add", {Access::kAdministrator, Effect::kWrites}, &Add},
                   {"test.import", {Access::kAccount, Effect::kWritesArchive}, &Import}}});

class Dispatcher : public EngineTest {
 protected:
  absl::StatusOr<int64_t> Send(const Caller& caller, std::string_view function, int64_t value,
                               std::string_view request_id = "") {
    Number request;
    request.set_value(value);
    Number response;
    ABSL_RETURN_IF_ERROR(universe_.Dispatch(caller, function, request, response, request_id));
    return response.value();
  }
};
YOKE_ON_BOTH_STORES(Dispatcher);

TEST_P(Dispatcher, EnforcesEachFunctionsRule) {
  EXPECT_THAT(Send({}, "test.await", 0), IsRefused("not_signed_in"));
  EXPECT_THAT(Send(bob_, "test.add", 1), IsRefused("permission_denied"));
  EXPECT_THAT(Send(ann_, "test.other", 1), IsRefused("function_not_registered"));
}

TEST_P(Dispatcher, ARefusalKeepsNothing) {
  EXPECT_THAT(Send(ann_, "test.add", -1), IsRefused("negative"));
  EXPECT_EQ(Send(ann_, "test.await", -5).value(), 0);
}

TEST_P(Dispatcher, ARepeatedRequestGetsItsFirstAnswer) {
  EXPECT_EQ(Send(ann_, "test.add", 2, "r").value(), 2);
  EXPECT_EQ(Send(ann_, "test.add", 2, "r").value(), 2);
  EXPECT_THAT(Send(ann_, "test.add", 3, "r"), IsRefused("idempotency_key_collision"));
  now_ += absl::Hours(25);
  ABSL_ASSERT_OK(universe_.RunSweeps());
  EXPECT_EQ(Send(ann_, "test.add", 3, "r").value(), 5);
}

TEST_P(Dispatcher, RacingWritersLoseNoUpdateAndWakeALongPoll) {
  std::vector<std::jthread> writers;
  writers.reserve(20);
  for (int i = 0; i < 20; ++i) {
    writers.emplace_back(
        [this, i] { ABSL_EXPECT_OK(Send(ann_, i % 2 ? "test.add" : "test.import", 1)); });
  }
  EXPECT_EQ(Send(ann_, "test.await", 20).value(), 20);
}

}  // namespace
}  // namespace yoke
