#include "yoke/daemon/launcher/settings.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "relay/guard/words.h"

namespace yoke {
namespace {

void ValidateTestCommands(const Json& value, const Json&, ConfigFaults& faults) {
  const auto plain = [](const Json& command) {
    return command.is_string() && LiteralWords(command.get<std::string>()).ok();
  };
  if (value.is_array() && std::ranges::all_of(value, plain)) return;
  faults.Add(absl::StrCat("$.", kTestCommandsKey), "test_commands_invalid",
             "It must be a list of plain commands, with no pipe, chain or wildcard.",
             R"(Write it as ["./run-tests", "just test"].)");
}

const Registered<Setting> kLease(kLaunchLeaseSeconds);
const Registered<ConfigKey> kTestCommands({kTestCommandsKey, &ValidateTestCommands});

}  // namespace
}  // namespace yoke
