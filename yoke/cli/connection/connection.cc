#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "yoke/api/accounts/accounts.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/cli/command.h"
#include "yoke/client/join.h"
#include "yoke/config/connections.h"
#include "yoke/store/driver.h"

namespace yoke {
namespace {

absl::StatusOr<api::ConnectionList> List(Context& context, const api::Empty& = {}) {
  context.Reload();
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  api::ConnectionList list;
  for (const auto& [name, connection] : config->connections) {
    api::ConnectionEntry& entry = *list.add_connections();
    entry.set_name(name);
    entry.set_transport(connection.transport);
    if (!connection.api_url.empty()) entry.set_api_url(connection.api_url);
    entry.set_active(name == config->active);
  }
  return list;
}

absl::StatusOr<api::ConnectionList> Add(Context& context,
                                        const api::AddConnectionRequest& request) {
  if (request.invitation().empty() == request.dsn_file().empty()) {
    return UsageError("Give either an invitation or --dsn-file.", "See yoke connection add --help");
  }
  if (request.invitation().starts_with("postgres")) {
    return UsageError(
        "A DSN on the command line would show its password to other users.",
        absl::StrCat("Pipe it in: yoke connection add ", request.name(), " --dsn-file -"));
  }
  ABSL_RETURN_IF_ERROR(CheckConnectionName(request.name()));
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  if (config->connections.contains(request.name())) {
    return Refusal("connection_exists", "There is a connection called " + request.name() + ".",
                   "Choose another name, or run: yoke connection remove " + request.name());
  }
  if (request.dsn_file().empty()) {
    ABSL_RETURN_IF_ERROR(JoinServer(request.invitation(), request.name(), request.use()).status());
  } else {
    ABSL_ASSIGN_OR_RETURN(const std::string dsn, ReadDsnFile(request.dsn_file()));
    ABSL_RETURN_IF_ERROR(NewPostgresDriver(dsn)->Connect(Partition::kMain).status());
    ABSL_RETURN_IF_ERROR(
        SaveConnection({request.name(), std::string(Connection::kPostgres)}, dsn, request.use()));
  }
  return List(context);
}

absl::StatusOr<api::ConnectionList> Use(Context& context, const api::ConnectionName& request) {
  ABSL_RETURN_IF_ERROR(UseConnection(request.name()));
  return List(context);
}

absl::StatusOr<api::ConnectionList> Remove(Context& context, const api::ConnectionName& request) {
  ABSL_RETURN_IF_ERROR(RemoveConnection(request.name()));
  return List(context);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke connection add", "Add a server or a PostgreSQL database", &Add),
    CliCommand::Running("yoke connection list", "List this computer's connections", &List),
    CliCommand::Running("yoke connection use", "Make a connection the active one", &Use),
    CliCommand::Running("yoke connection remove", "Forget a connection and its secret", &Remove),
});

}  // namespace
}  // namespace yoke
