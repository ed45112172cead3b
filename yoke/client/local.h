// The engine in this process, on a store that it opens itself.

#ifndef YOKE_CLIENT_LOCAL_H_
#define YOKE_CLIENT_LOCAL_H_

#include <memory>
#include <mutex>
#include <string>

#include "yoke/client/client.h"
#include "yoke/engine/universe.h"

namespace yoke {

// The driver of a `local` or `local-postgres` connection.
absl::StatusOr<std::unique_ptr<SqlDriver>> LocalDriver(const Connection& connection);

// Acts as the store's first account, which it creates if there is none.
class LocalClient : public Client {
 public:
  LocalClient(std::unique_ptr<SqlDriver> driver, std::string machine_id)
      : universe_(std::move(driver)), machine_id_(std::move(machine_id)) {}

  absl::Status Send(std::string_view function, const google::protobuf::Message& request,
                    google::protobuf::Message& response, const CallOptions& options) override;
  absl::Status Export(const std::string& path) override;
  absl::Status Import(const std::string& path, bool replace) override;
  void Interrupt() override { universe_.Interrupt(); }
  absl::Status RunSweeps() override { return universe_.RunSweeps(); }

 private:
  absl::StatusOr<std::string> Account();

  Universe universe_;
  std::string machine_id_;
  std::mutex mutex_;
  std::string account_id_;
};

}  // namespace yoke

#endif  // YOKE_CLIENT_LOCAL_H_
