// `yoke hook evaluate`: what yoke-hook becomes when no daemon answers.

#include <unistd.h>

#include <csignal>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/subprocess.h"
#include "base/terminal.h"
#include "relay/hooks/hook_state.h"
#include "yoke/cli/command.h"
#include "yoke/config/home.h"
#include "yoke/daemon/protocol.h"
#include "yoke/hook/evaluate.h"
#include "yoke/hook/protocol.h"
#include "yoke/hook/uplink.h"

namespace yoke {
namespace {

// Writes to a store on this computer itself, and leaves a server to the daemon.
class LoneHost : public HookHost {
 public:
  explicit LoneHost(const Config& config) : config_(config) {}

  absl::StatusOr<std::shared_ptr<Client>> LocalClient(std::string_view connection) override {
    if (client_ == nullptr) {
      ABSL_ASSIGN_OR_RETURN(client_, Connect(config_, connection));
    }
    return client_;
  }

  void Synchronise(const Connection& connection, Urgency) override {
    if (connection.transport == Connection::kLocal) unsent_.insert(connection.name);
    wants_daemon_ = true;
  }

  // Runs once the agent has its answer, which a busy store must not cost it.
  absl::Status Finish() {
    absl::Status status;
    for (const std::string& connection : unsent_) {
      const absl::StatusOr<std::shared_ptr<Client>> client = LocalClient(connection);
      status.Update(client.ok() ? SendHookReports(**client, connection) : client.status());
    }
    // With the lock held, a daemon is on its way up or down.
    if (!wants_daemon_ || !LockFile(MachinePath(kRelayLock), /*wait=*/false).ok()) return status;
    ABSL_ASSIGN_OR_RETURN(Subprocess starter,
                          Subprocess::Start({{SiblingProgram("yoke"), "relay", "start"}}, {}));
    starter.Detach();
    return status;
  }

 private:
  const Config& config_;
  std::shared_ptr<Client> client_;
  std::set<std::string> unsent_;
  bool wants_daemon_ = false;
};

absl::Status Evaluate(std::vector<std::string> fields) {
  ABSL_ASSIGN_OR_RETURN(const std::string payload, ReadAll(STDIN_FILENO, "The hook's input"));
  ABSL_ASSIGN_OR_RETURN(const Config config, LoadConfig());
  if (config.machine_id.empty()) return absl::OkStatus();
  fields.resize(kHookArguments);
  for (const char* name : kHookVariables) fields.push_back(GetEnv(name));
  LoneHost host(config);
  const std::string reply = EvaluateHook({fields[0], fields[1], fields[2], fields[3], fields[4],
                                          fields[5], fields[6], payload, getpid()},
                                         config, host);
  ABSL_RETURN_IF_ERROR(WriteAll(STDOUT_FILENO, "the hook's output", reply));
  return host.Finish();
}

int Main(std::span<const std::string> args) {
  if (args.empty() || args[0].starts_with('-')) {
    Terminal(STDOUT_FILENO)
        .Line("usage: yoke hook evaluate EVENT [AGENT [project|user|worker [ORIGIN]]] <PAYLOAD")
        .Line("Answers one hook without the daemon. It always exits 0; see yoke status.");
    return 0;
  }
  std::signal(SIGALRM, [](int) { _exit(0); });
  alarm(kHookPatienceSeconds);
  const absl::Status status = Evaluate({args.begin(), args.end()});
  if (!status.ok() && IsDirectory(MachineHome())) NoteHookFailure(HooksFolder(), status);
  return 0;
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Raw("yoke hook evaluate", "Answer one hook of an agent", &Main),
});

}  // namespace
}  // namespace yoke
