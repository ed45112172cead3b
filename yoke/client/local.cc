#include "yoke/client/local.h"

#include "yoke/backup/backup.h"
#include "yoke/config/connections.h"
#include "yoke/engine/accounts/accounts.h"

namespace yoke {

absl::StatusOr<std::unique_ptr<SqlDriver>> LocalDriver(const Connection& connection) {
  if (connection.transport == Connection::kLocal) return NewSqliteDriver(MachinePath("store"));
  ABSL_ASSIGN_OR_RETURN(std::string dsn, ReadCredential(connection));
  return NewPostgresDriver(std::move(dsn));
}

absl::StatusOr<std::string> LocalClient::Account() {
  const std::lock_guard lock(mutex_);
  // It reads first, so that the usual call takes no write lock.
  for (const Effect effect : {Effect::kReads, Effect::kWrites}) {
    if (!account_id_.empty()) break;
    std::string id;
    ABSL_RETURN_IF_ERROR(universe_.Transact({}, effect, [&](yoke::Call& call) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(id, OwnerAccount(call));
      if (id.empty() && effect == Effect::kWrites) {
        ABSL_ASSIGN_OR_RETURN(id, CreateAccount(call, UserName(), true));
      }
      return absl::OkStatus();
    }));
    account_id_ = id;
  }
  return account_id_;
}

absl::Status LocalClient::Export(const std::string& path) {
  return ExportUniverse(universe_, path);
}

absl::Status LocalClient::Import(const std::string& path, bool replace) {
  const std::lock_guard lock(mutex_);
  account_id_.clear();
  return ImportUniverse(universe_, path, replace);
}

absl::Status LocalClient::Send(std::string_view function, const google::protobuf::Message& request,
                               google::protobuf::Message& response, const CallOptions& options) {
  Caller caller{.machine_id = machine_id_,
                .administrator = true,
                .session_id = options.session_id,
                .holds_store = true};
  ABSL_ASSIGN_OR_RETURN(caller.account_id, Account());
  return universe_.Dispatch(caller, function, request, response, options.request_id);
}

}  // namespace yoke
