// Tests functions on both stores, with a clock that the test moves.
//
//   class Items : public EngineTest {};
//   YOKE_ON_BOTH_STORES(Items);
//   TEST_P(Items, Works) { Ask<api::Item>(ann_, "items.create", Text<api::NewItem>("title: 'x'"));
//   }

#ifndef YOKE_ENGINE_TESTING_H_
#define YOKE_ENGINE_TESTING_H_

#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "base/testing.h"  // IWYU pragma: export
#include "google/protobuf/text_format.h"
#include "yoke/engine/universe.h"
#include "yoke/store/testing.h"  // IWYU pragma: export

namespace yoke {

// A message from protobuf's text format.
template <typename Message>
Message Text(std::string_view text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

class EngineTest : public StoreTest {
 protected:
  template <typename Response>
  absl::StatusOr<Response> Ask(const Caller& caller, std::string_view function,
                               const google::protobuf::Message& request) {
    Response response;
    ABSL_RETURN_IF_ERROR(universe_.Dispatch(caller, function, request, response));
    return response;
  }

  // A new account, on a machine of its own.
  Caller NewCaller(std::string_view name, bool administrator = false);

  // Returns the id of the project with this prefix, which `caller` creates or joins.
  std::string JoinProject(const Caller& caller, std::string_view prefix);

  absl::Time now_ = absl::FromUnixSeconds(1'800'000'000);
  Universe universe_{NewDriver(), {.clock = [this] { return now_; }}};
  Caller ann_ = NewCaller("ann", true);
  Caller bob_ = NewCaller("bob");
};

}  // namespace yoke

#endif  // YOKE_ENGINE_TESTING_H_
