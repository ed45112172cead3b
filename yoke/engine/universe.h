// The dispatcher: every operation on the store goes through here, in-process or from the server.

#ifndef YOKE_ENGINE_UNIVERSE_H_
#define YOKE_ENGINE_UNIVERSE_H_

#include <functional>
#include <map>
#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/clock.h"
#include "yoke/engine/call.h"
#include "yoke/engine/domain.h"
#include "yoke/store/store.h"

namespace yoke {

// Serves every domain that is linked. Thread-safe.
class Universe {
 public:
  struct Options {
    int max_connections = Store::kDefaultConnections;
    std::function<absl::Time()> clock = absl::Now;
  };

  explicit Universe(std::unique_ptr<SqlDriver> driver) : Universe(std::move(driver), Options()) {}
  Universe(std::unique_ptr<SqlDriver> driver, Options options);

  // Authorises and runs one function. For a day, a writing function answers a repeated `request_id`
  // with its first answer. A long poll looks again only while `still_wanted`,
  // if given, says so; it is also asked before the first wait.
  absl::Status Dispatch(const Caller& caller, std::string_view function,
                        const google::protobuf::Message& request,
                        google::protobuf::Message& response, std::string_view request_id = "",
                        const std::function<bool()>& still_wanted = nullptr);

  // Runs trusted code in one transaction, again after a conflict.
  absl::Status Transact(const Caller& caller, Effect effect,
                        absl::FunctionRef<absl::Status(Call&)> body);

  // Runs the sweeps that are due, and returns the first failure. From one thread only.
  absl::Status RunSweeps();

  // Makes every long poll, now and later, send the answer that it has.
  void Interrupt() { store_.signals().Interrupt(); }

  Store& store() { return store_; }

 private:
  Options options_;
  Store store_;
  std::map<const Sweep*, absl::Time> last_swept_;
};

}  // namespace yoke

#endif  // YOKE_ENGINE_UNIVERSE_H_
