#include "yoke/engine/testing.h"

#include "yoke/api/projects/projects.pb.h"
#include "yoke/engine/accounts/accounts.h"

namespace yoke {

Caller EngineTest::NewCaller(std::string_view name, bool administrator) {
  Caller caller{.machine_id = NewUuid(), .administrator = administrator};
  ABSL_EXPECT_OK(universe_.Transact({}, Effect::kWrites, [&](Call& call) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(caller.account_id, CreateAccount(call, name, administrator));
    return absl::OkStatus();
  }));
  return caller;
}

std::string EngineTest::JoinProject(const Caller& caller, std::string_view prefix) {
  api::RegisterProjectRequest request;
  request.set_name(prefix);
  request.set_prefix(prefix);
  request.set_remote(absl::StrCat("example.com/", prefix));
  return Ask<api::Project>(caller, "projects.register", request).value().id();
}

}  // namespace yoke
