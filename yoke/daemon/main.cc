// yoke-relay: the daemon, in the foreground. `yoke relay start` detaches it.

#include <unistd.h>

#include <string>
#include <vector>

#include "base/flags.h"
#include "base/terminal.h"
#include "yoke/daemon/protocol.h"
#include "yoke/daemon/relay.h"

namespace yoke {
namespace {

absl::Status Main(const std::vector<std::string>& args) {
  ABSL_ASSIGN_OR_RETURN(
      const ParsedFlags flags,
      ParseFlags({"yoke-relay", "Run this computer's daemon in the foreground"}, args));
  if (!flags.help.empty()) return Terminal(STDOUT_FILENO).Write(flags.help).status();
  ABSL_ASSIGN_OR_RETURN(Config config, SetUpMachine());
  const absl::StatusOr<Fd> lock = LockFile(MachinePath(kRelayLock), false);
  if (absl::IsUnavailable(lock.status())) return absl::OkStatus();  // One is running.
  ABSL_RETURN_IF_ERROR(lock.status());
  return Relay(std::move(config)).Run();
}

}  // namespace
}  // namespace yoke

int main(int argc, char** argv) { return yoke::ReportRefusal(yoke::Main({argv + 1, argv + argc})); }
